import pandas as pd

from collolab.core.metrics.disagreement import groups


def test_clear_collocations_stand_above_undecided_phrases_with_higher_scores():
    opinions = pd.DataFrame(
        {
            "phrase": ["rated once", "clear", "clearer", "rated twice"],
            "score": [1, 0.6, 0.5, 1],
            "low": [-0.4, 0.1, 0.3, 0.2],
            "verdict": ["undecided", "collocation", "collocation", "undecided"],
        }
    )
    lacking = groups(opinions.assign(node="beard", accepted=True, listed=False))[0]
    assert lacking.rows["phrase"].tolist() == ["clearer", "clear", "rated twice", "rated once"]


def test_a_listed_phrase_is_not_lacking_beside_one_that_nobody_looked_up():
    opinions = pd.DataFrame(
        {"phrase": ["thick", "red", "long"], "accepted": [True, True, None], "listed": [True, False, None]}
    )
    assert groups(opinions.assign(node="beard"))[0].rows["phrase"].tolist() == ["red"]
