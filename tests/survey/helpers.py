import pandas as pd

NOUNS = ["борода", "рука", "нога", "слеза"]


def given_items(candidates, distractors=4, anchors=2):
    roles = ["candidate"] * candidates + ["distractor"] * distractors + ["anchor"] * anchors
    rows = [(role, NOUNS[at % 4], f"такой{at}", f"такая{at} {NOUNS[at % 4]}") for at, role in enumerate(roles)]
    return pd.DataFrame(rows, columns=["role", "node", "collocate", "phrase"]).assign(pattern="adj-noun")
