"""What the page and the endpoint for a pasted text share."""

from functools import partial
from typing import Any

import pandas as pd

from collocations.models import Corpus
from collolab.core.association.annotation import MOST_CHARACTERS, annotate, default_patterns
from collolab.core.association.pair_store import is_stored, stored_pairs
from collolab.core.corpus.patterns import patterns_for
from collolab.core.errors import InputError
from collolab.core.progress import Progress
from collolab.jobs import running
from collolab.jobs.models import Job
from evaluation.models import GoldStandard

# Up to this size a corpus's pairs are counted while the first request waits, and beyond it by a job.
QUICK_TOKENS = 10**7
# In JSON or in a form, a character can take twelve bytes.
MOST_BYTES = 12 * MOST_CHARACTERS + 10_000


def collocations_in(corpus: Corpus, gold: GoldStandard | None, text: str, **options: Any) -> pd.DataFrame:
    items = gold.items.assign(simulated=gold.simulated) if gold else None
    return annotate(corpus.index(), text, gold=items, **options)


def preparation(corpus: Corpus, patterns: list[str]) -> Job | None:
    """The job that counts a large corpus's pairs, started if need be, or None once a text can be scored at once."""
    index = corpus.index()
    wanted = patterns_for(index, patterns or default_patterns(index))
    lacking = [pattern.name for pattern in wanted if not is_stored(index, pattern.name)]
    if not lacking or index.n <= QUICK_TOKENS:
        return None
    job = Job.objects.filter(function=_FUNCTION, arguments__corpus_id=corpus.pk).order_by("-pk").first()
    # A job that failed is shown until somebody starts it again, so that a client does not restart it for ever.
    if not job or job.is_done or not (job.is_active or set(job.arguments["patterns"]) & set(lacking)):
        label = f"Counting the pairs of {corpus.name}"[:200]
        job = running.start(corpus.project, prepare, label, corpus_id=corpus.pk, patterns=lacking)
    return None if job.is_done else job


def prepare(progress: Progress, corpus_id: int, patterns: list[str]) -> None:
    if not (corpus := Corpus.objects.filter(pk=corpus_id).first()):
        raise InputError("The corpus has been deleted.")
    index = corpus.index()

    def report(done: int, share: float, stage: str) -> None:
        progress((done + share) / len(patterns), stage)

    for done, name in enumerate(patterns):
        stored_pairs(index, name, partial(report, done))
        if not is_stored(index, name):
            raise InputError("The corpus's pairs could not be saved. The server's disk may be full.")


_FUNCTION = f"{__name__}.{prepare.__name__}"
