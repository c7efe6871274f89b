"""What the page and the endpoint for a pasted text share."""

from typing import Any

import pandas as pd

from collocations.models import Corpus
from collolab.core.association.annotation import MOST_CHARACTERS, annotate
from evaluation.models import GoldStandard

# In JSON or in a form, a character can take twelve bytes.
MOST_BYTES = 12 * MOST_CHARACTERS + 10_000


def collocations_in(corpus: Corpus, gold: GoldStandard | None, text: str, **options: Any) -> pd.DataFrame:
    items = gold.items.assign(simulated=gold.simulated) if gold else None
    return annotate(corpus.index(), text, gold=items, **options)
