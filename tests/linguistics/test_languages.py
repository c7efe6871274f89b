import codecs
import re
from collections import Counter

import pandas as pd
import pytest

from collolab.core.linguistics.guessing import guess_language, language_of
from collolab.core.linguistics.languages import known_languages, language


def test_every_file_holds_facts_that_can_be_used():
    for known in known_languages().values():
        assert known.name
        assert {*known.adjective, *known.verb} <= {"before", "after"}
        assert all(map(codecs.lookup, known.code_pages))
        assert all(map(re.compile, [known.clitics, *known.general_adjectives, *known.endings.values()]))


def test_an_unknown_code_gets_the_defaults():
    assert language("yo").adjective == ("before",)
    assert (language("yo").code, language(None).code, language("").code) == ("yo", "und", "und")
    assert language("fr").adjective == ("after", "before")


@pytest.mark.parametrize(
    ("words", "running_text", "code"),
    [
        ("il a dit que la barbe est dans le vent", True, "fr"),
        ("thick beard strong tea", True, None),
        ("thick beard strong tea", False, "en"),
        ("густая борода крепкий чай DVD", False, "ru"),
        ("міцний чай", False, None),
        ("barbe épaisse", False, None),
    ],
)
def test_text_is_known_by_its_common_words_and_a_list_by_its_letters(words, running_text, code):
    found = guess_language(Counter(words.split())) if running_text else language_of(pd.Series(words.split()))
    assert (found or None) == code
