import random
from collections import Counter
from math import log2, nan, prod

import pytest

from collolab.core.association import modifiability
from collolab.core.association.candidates import find_candidates
from collolab.core.association.counts import read_counts
from collolab.core.association.scoring import score, scored_measures
from collolab.core.base.errors import InputError
from collolab.core.base.export import to_csv
from collolab.core.base.files import File
from collolab.core.corpus.search.query import Query

MEASURES = ["df_score", "modifiability", "mod_df_score"]
NAILS = [
    ["hit/VERB the/DET nail/NOUN"] * 5 + ["hit/VERB the/DET rusty/ADJ nails/NOUN/nail", "hit/VERB wall/NOUN"] * 3,
    ["rusty/ADJ nail/NOUN"] * 4 + ["long/ADJ nail/NOUN"] * 3 + ["bent/ADJ nail/NOUN"] * 2 + ["bent/ADJ", "nail/NOUN"],
]
WORDS = {"ADJ": 14, "NOUN": 3, "VERB": 2, "DET": 1, "PUNCT": 1}


def random_documents(seed):
    draw = random.Random(seed)

    def sentence():
        tags = draw.choices(list(WORDS), [5, 5, 2, 1, 1], k=draw.randint(1, 9))
        return " ".join(f"{tag.lower()}{min(draw.choices(range(WORDS[tag]), k=2))}/{tag}" for tag in tags)

    return [[sentence() for _ in range(draw.choice([3, 400]))] for _ in range(8)]


def reference(documents, table, lang):
    """The definition, by counting runs of words. Here each word has one tag, which starts its name."""
    texts = [[[token.split("/")[0] for token in sentence.split()] for sentence in own] for own in documents]
    sentences = [sentence for text in texts for sentence in text]
    runs = Counter(tuple(s[at : at + n]) for s in sentences for n in (2, 3, 4) for at in range(len(s) - n + 1))
    df = Counter(word for text in texts for word in {word for sentence in text for word in sentence})
    governed = Counter()
    for s in sentences:
        for at in range(2, len(s)):
            if not (lang == "en" and "".join(s[at + 1 : at + 2]).startswith("noun")):
                verb = next((w for w in s[max(at - 4, 0) : at][::-1] if not w.startswith(("adj", "det"))), "")
                governed[verb, s[at - 1], s[at]] += 1
    for row in table.itertuples():
        words = [*row.collocate.split(), row.node]
        if row.pattern == "noun-noun" and lang == "ru":
            words.reverse()
        nouns = [at for at, word in enumerate(words) if word.startswith("noun")]
        head = gap = 0 if (row.pattern, lang) == ("noun-noun", "ru") else max(nouns, default=0)
        while lang == "en" and gap - 1 in nouns:
            gap -= 1
        counts = {f"adj{n}": runs[f"adj{n}", words[head]] for n in range(WORDS["ADJ"]) if nouns}
        usual = sorted((w for w in counts if counts[w] >= 3 and w not in words), key=lambda w: (-counts[w], w))[:10]
        source = governed if row.pattern == "verb-noun" else runs
        s = sum(log2((source[*words[:gap], w, *words[gap:]] + 0.5) / (counts[w] + 1)) for w in usual)
        mean, spread = s / len(usual) if usual else nan, prod(df[word] for word in words)
        yield log2(row.f / spread), mean, mean * spread / row.f


@pytest.mark.parametrize(("seed", "lang", "batch"), [(0, "en", 10**6), (1, "ru", 10**6), (2, "en", 500)])
def test_scores_agree_with_a_plain_count(make_index, monkeypatch, seed, lang, batch):
    monkeypatch.setattr(modifiability, "_BATCH_TOKENS", batch)
    documents = random_documents(seed)
    query = Query(["adj-noun", "verb-noun", "noun-noun", "bigram", "trigram", "VERB DET NOUN"], min_freq=2)
    table = find_candidates(make_index(documents, lang), query, MEASURES).table
    assert table.dropna(subset="modifiability")["pattern"].nunique() == 6
    expected = [value for row in reference(documents, table, lang) for value in row]
    assert table[MEASURES].to_numpy().ravel().tolist() == pytest.approx(expected, nan_ok=True)


def test_hit_the_rusty_nail(make_index):
    index, query = make_index(NAILS), Query(["verb-noun"])
    table = find_candidates(index, query, MEASURES).table.set_index("node")
    s = log2(3.5 / 8) + log2(0.5 / 4)
    assert table.loc["nail", MEASURES].tolist() == pytest.approx([log2(8 / 2), s / 2, s * 2 / (2 * 8)])
    assert table.loc["wall", MEASURES[1:]].isna().all()
    shown = modifiability.supplements(index, query, "nail", "verb-noun", "hit")
    assert shown.iloc[:, :4].to_numpy().tolist() == [["nail", "rusty", 7, 3], ["nail", "long", 3, 0]]
    assert modifiability.supplements(index, query, "wall", "verb-noun", "hit").empty


def test_merges_and_a_subcorpus_apply_to_supplements(make_index):
    index = make_index(NAILS)
    merged = modifiability.supplements(
        index, Query(merges={"bent": "long", "nail": "tack"}), "tack", "verb-noun", "hit"
    )
    assert merged.iloc[:, :3].to_numpy().tolist() == [["tack", "rusty", 7], ["tack", "long", 5]]
    part = modifiability.supplements(index, Query(subcorpus={"name": "0"}), "nail", "verb-noun", "hit")
    assert part.iloc[:, 1:4].to_numpy().tolist() == [["rusty", 3, 3]]


def test_either_measure_can_be_added_after_a_round_trip(make_index):
    index, query = make_index(NAILS), Query(["verb-noun", "trigram", "window"])
    saved = to_csv(find_candidates(index, query, ["Modifiability"]).table)
    again = read_counts(File("candidates.csv", saved))
    assert scored_measures(again) == ["modifiability"]
    direct = find_candidates(index, query, ["modifiability", "mod_df_score"]).table
    assert score(again, MEASURES)["mod_df_score"].tolist() == pytest.approx(list(direct["mod_df_score"]), nan_ok=True)


@pytest.mark.parametrize("query", [Query(unit="form"), Query(min_freq=99), Query(["window"]), Query(nodes=["wall"])])
def test_a_fusion_with_it_works_for_any_query(make_index, query):
    assert find_candidates(make_index(NAILS), query, ["rrf:mi+mod_df_score"]).table["rrf:mi+mod_df_score"].notna().all()


def test_a_corpus_without_tags_is_refused(make_index):
    with pytest.raises(InputError, match="parts of speech"):
        find_candidates(make_index(NAILS, tagset="none"), Query(["bigram"]), ["modifiability"])


def test_a_measure_that_is_typed_by_its_label_gets_its_counts(make_index):
    index, query = make_index(NAILS), Query(["verb-noun"])
    by_label, by_name = (find_candidates(index, query, [typed]).table for typed in ("ModDFScore", "mod_df_score"))
    assert by_label.equals(by_name)
