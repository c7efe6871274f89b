"""A researcher at work beside the raters: a study of the paper's 13 nouns and 5,000 ratings, and a corpus to import."""

import tempfile
import time
from pathlib import Path

import numpy as np
from django.test import Client
from django.urls import reverse

from benchmarks.corpus import corpus
from benchmarks.corpus_data import NOUNS
from collocations import services as corpora
from collolab.core.corpus.search.query import Query
from collolab.core.judgements.design.allocation import allocate
from collolab.core.judgements.options import Design
from collolab.core.judgements.simulation import simulate_ratings
from evaluation.gold.services import make_gold
from survey import services
from survey.ratings import items_frame
from tests.corpora import add_corpus

TOKENS = 10_000_000


class Study:
    def __init__(self, project) -> None:
        folder = Path(tempfile.gettempdir()) / "collolab-benchmarks"
        folder.mkdir(exist_ok=True)
        self.project, self.file = project, corpus(folder, TOKENS)
        first = add_corpus(project, self.file, "First")
        while not project.corpora.get().ready:
            time.sleep(0.2)
        extraction = corpora.extract(project.corpora.get(pk=first.pk), Query(nodes=list(NOUNS.values())))
        survey = services.survey_from_items(project, allocate(extraction.table, Design()).items)
        items = items_frame(survey).query("role == 'candidate'")
        levels = np.random.default_rng(0).uniform(1, 5, len(items))
        services.record_simulated(survey, simulate_ratings(items[["item"]].assign(level=levels), 93, 54))
        make_gold(project, [survey])
        client = Client()
        client.force_login(project.memberships.get().user, "django.contrib.auth.backends.ModelBackend")
        self.cookie = "; ".join(f"{name}={morsel.value}" for name, morsel in client.cookies.items())

    def keep_importing(self) -> None:
        """One import is always waiting behind the running one."""
        while self.project.corpora.filter(ready=False).count() < 2:
            add_corpus(self.project, self.file, "Again")

    def imports(self) -> int:
        return self.project.corpora.filter(ready=True).count() - 1

    def dashboard(self, number: int) -> str:
        """With another depth each time, so that it has to be computed."""
        return reverse("evaluation:dashboard", args=[self.project.pk]) + f"?k={5 + number}"
