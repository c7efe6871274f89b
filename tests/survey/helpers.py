import json
import re

import pandas as pd
from django.test import Client

from survey import runs
from survey.views.rater import COOKIE

NOUNS = ["борода", "рука", "нога", "слеза"]
CAREFUL = {"anchor": 5, "distractor": 1}


def given_items(candidates, distractors=4, anchors=2):
    roles = ["candidate"] * candidates + ["distractor"] * distractors + ["anchor"] * anchors
    rows = [(role, NOUNS[at % 4], f"такой{at}", f"такая{at} {NOUNS[at % 4]}") for at, role in enumerate(roles)]
    return pd.DataFrame(rows, columns=["role", "node", "collocate", "phrase"]).assign(pattern="adj-noun")


class Visitor:
    """A rater's browser, reduced to its cookies and the requests that the pages make."""

    def __init__(self, survey, query="", address="127.0.0.1"):
        self.survey, self.client, self.entry = (
            survey,
            Client(enforce_csrf_checks=True, REMOTE_ADDR=address),
            survey.path + query,
        )
        self.page = self.client.get(self.entry)

    @property
    def text(self):
        return self.page.content.decode()

    @property
    def run(self):
        return json.loads(re.search(r'<script id="run"[^>]*>(.*?)</script>', self.text)[1])

    @property
    def rater(self):
        return runs.find(self.survey, self.client.cookies[COOKIE].value)

    def reload(self):
        self.page = self.client.get(self.entry)
        return self

    def press(self, step=None, **fields):
        hidden = dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', self.text))
        self.page = self.client.post(self.entry, hidden | fields | ({"step": step} if step else {}), follow=True)
        return self

    def begin(self):
        self.press("consent").press("questions", q_native=self.survey.questions[0]["accept"][0]).press("start")
        return self

    def send(self, position, rating, version=1, seconds=2.5):
        answer = {"position": position, "rating": rating, "seconds": seconds, "version": version}
        batch = {"token": self.client.cookies[COOKIE].value, "answers": [answer]}
        return self.client.post(self.survey.path + "answers/", batch, "application/json")

    def rate(self, count=None, by_role=CAREFUL):
        """Answer the practice items and the first `count` others, or all."""
        for answer in self.rater.answers.filter(version=0).select_related("item").order_by("position"):
            if count is None or answer.position <= count:
                rating = by_role.get(answer.item.role) or answer.item.expected or 2 + answer.item_id % 4
                assert self.send(answer.position, rating).status_code == 200
        return self.reload()

    def candidates(self):
        return set(self.rater.answers.filter(item__role="candidate").values_list("item", flat=True))


ADJECTIVES = {
    "beard": "thick grey long red bushy",
    "voice": "loud hoarse soft deep calm",
    "court": "supreme federal martial royal",
    "engine": "diesel electric rotary powerful",
    "tax": "fiscal direct local progressive",
    "soup": "creamy spicy cold salty",
}


def small_corpus():
    """A vertical file in which each noun has adjectives of its own, the first ones most often."""
    verbs = ["saw", "liked", "missed", "found", "noticed", "recalled", "praised", "knew", "hated"]
    texts = []
    for document, verb in enumerate(verbs):
        rows = [f'<text id="{document}">']
        for noun, adjectives in ADJECTIVES.items():
            for adjective in adjectives.split()[: len(verbs) - document]:
                words = [
                    ("They", "PRON"),
                    (verb, "VERB"),
                    ("the", "DET"),
                    (adjective, "ADJ"),
                    (noun, "NOUN"),
                    (".", "PUNCT"),
                ]
                rows += ["<s>", *(f"{word}\t{tag}\t{word.lower()}" for word, tag in words), "</s>"]
        texts += [*rows, "</text>\n"]
    return "\n".join(texts)
