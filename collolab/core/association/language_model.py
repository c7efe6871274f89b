"""A masked language model's opinion of phrases: the measure `lm`, and the check on controls."""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from hashlib import sha256
from importlib.util import find_spec
from itertools import chain
from math import log
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from collolab.core.base.errors import InputError, require
from collolab.core.base.work import Progress
from collolab.core.linguistics.guessing import language_of
from collolab.core.linguistics.keys import Span, locate, word_spans, words_of
from collolab.core.linguistics.languages import Language, language
from collolab.core.linguistics.patterns import HEAD, Kind, Pattern, pattern_named

# Of a tokenizer's pieces. A phrase has a dozen, and the model's work grows with the square of the length.
_LONGEST = 64
DEFAULT_MODEL = "distilbert/distilbert-base-multilingual-cased"
MOST_PHRASES = 100_000
_OFF = "off"
_BATCH = 32
_STAGE = "Asking the language model"


class Sentence(NamedTuple):
    text: str
    node: tuple[Span, ...]
    collocate: tuple[Span, ...]


class MaskedModel:
    def __init__(self, name: str) -> None:
        transformers, self.torch = require("transformers", "lm"), require("torch", "lm")
        transformers.logging.set_verbosity_error()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            self.model, loading = transformers.AutoModelForMaskedLM.from_pretrained(name, output_loading_info=True)
        except Exception as error:  # each of the hub, the network and the file formats has its own kinds
            cause = str(error).partition("\n")[0]
            raise InputError(f"The language model '{name}' could not be loaded: {cause}") from error
        # Weights that a model lacks are filled in at random.
        if loading["missing_keys"] or self.tokenizer.mask_token is None:
            raise InputError(f"'{name}' is not a masked language model. Set COLLOLAB_LM to one, such as a BERT.")
        self.model.eval().base_model.register_forward_hook(self._keep_masked)
        self._lock = Lock()

    def association(self, sentences: Sequence[Sentence]) -> np.ndarray:
        """In bits, how much likelier each of the two words makes the other, as the mean of both directions."""
        with self._lock, self.torch.inference_mode():
            texts, nodes, collocates = zip(*sentences, strict=True)
            encoded = self.tokenizer(
                list(texts),
                return_tensors="pt",
                padding=True,
                truncation=True,
                max_length=_LONGEST,
                return_offsets_mapping=True,
            )
            offsets = encoded["offset_mapping"].numpy()
            node, collocate = _pieces(offsets, nodes), _pieces(offsets, collocates)
            with_other = self._log_probability(encoded, node) + self._log_probability(encoded, collocate)
            without = self._log_probability(encoded, node | collocate)
        scores = (with_other - without) / 2 / log(2)
        return np.where(node.any(axis=1) & collocate.any(axis=1), scores, np.nan)

    def _log_probability(self, encoded: Any, pieces: np.ndarray) -> np.ndarray:
        """Of these pieces of each sentence, when they are all masked."""
        ids, self._masked = encoded["input_ids"], self.torch.from_numpy(pieces)
        hidden = ids.masked_fill(self._masked, self.tokenizer.mask_token_id)
        logits = self.model(input_ids=hidden, attention_mask=encoded["attention_mask"]).logits[0]
        each = logits.log_softmax(dim=1).gather(1, ids[self._masked][:, None])[:, 0]
        return np.bincount(np.nonzero(pieces)[0], each.float().numpy(), minlength=len(ids))

    def _keep_masked(self, module: Any, inputs: Any, output: Any) -> Any:
        """Scoring the vocabulary is most of the work, so the last layer gets only the masked places, as one row."""
        output["last_hidden_state"] = output.last_hidden_state[self._masked][None]
        return output


def _pieces(offsets: np.ndarray, spans: Sequence[Sequence[Span]]) -> np.ndarray:
    """Which pieces of each sentence overlap one of its spans."""
    found = np.zeros(offsets.shape[:2], bool)
    for row, words in enumerate(spans):
        for start, stop in words:
            found[row] |= (offsets[row, :, 0] < stop) & (offsets[row, :, 1] > start)
    return found


load = lru_cache(1)(MaskedModel)


def model_name() -> str:
    """A name on the model hub, or a folder."""
    return os.path.expanduser(os.environ.get("COLLOLAB_LM") or DEFAULT_MODEL)  # noqa: PTH111


def is_usable() -> bool:
    """Whether the extra is installed and switched on. Asking imports and downloads nothing."""
    return model_name() != _OFF and all(map(find_spec, ("torch", "transformers")))


def check_usable() -> None:
    if model_name() == _OFF:
        raise InputError("The language model is switched off. Unset the variable COLLOLAB_LM to use it.")
    if not is_usable():
        require("transformers", "lm")
        require("torch", "lm")


def model_scores(table: pd.DataFrame, lang: str | None = None, progress: Progress | None = None) -> np.ndarray:
    """A score for each row's phrase. Without `progress` a bar goes to standard error, or to the notebook."""
    check_usable()
    if len(table) > MOST_PHRASES:
        raise InputError(
            f"The language model scores {MOST_PHRASES:,} phrases at most, and these are {len(table):,}. "
            "Choose some nodes, or a higher minimum frequency."
        )
    grammar = language(lang or language_of(table["phrase"]))
    rows = table.reindex(columns=["node", "collocate", "phrase", "pattern", "node_role"]).astype("str").fillna("")
    sentences = [
        list(_sentences(node, collocate, phrase, pattern_named(name, grammar.code, role), grammar))
        for node, collocate, phrase, name, role in rows.to_numpy()
    ]
    scores = _remembered(set(chain(*sentences)), progress)
    return np.array([max((scores[sentence] for sentence in tried), default=np.nan) for tried in sentences])


def _sentences(node: str, collocate: str, phrase: str, pattern: Pattern, grammar: Language) -> Iterator[Sentence]:
    """The phrase in a short sentence. If its grammar is not known it is tried in two, and the better counts."""
    phrase = re.sub(r"\+?:|_| \+ ", " ", phrase)  # as other tools join words: zu+:Verfügung
    # A table of bare counts has the collocate first, whatever the grammar.
    verb_is_node = pattern.node_role == HEAD
    is_reversed = verb_is_node if pattern.kind is Kind.OBJECT else pattern.kind is Kind.SUBJECT and not verb_is_node
    if is_reversed and phrase == f"{collocate} {node}" and not grammar.cases:
        phrase = f"{node} {collocate}"
    with_verb = phrase
    if grammar.filler_article and phrase.count(" ") == 1:
        with_verb = phrase.replace(" ", f" {grammar.filler_article} ")
    tried = {
        Kind.OBJECT: [(grammar.verb_carrier, with_verb)],
        Kind.OBLIQUE: [(grammar.verb_carrier, phrase)],
        Kind.ADVERB: [(Language.noun_carrier, phrase)],
        Kind.SUBJECT: [(Language.noun_carrier, phrase)],
        Kind.WORDS: [(grammar.noun_carrier, phrase), (grammar.verb_carrier, with_verb)],
    }
    nodes = words_of(node)
    for carrier, text in tried.get(pattern.kind, [(grammar.noun_carrier, phrase)]):
        if (places := locate([*nodes, *words_of(collocate)], words_of(text))) is not None:
            spans, shift = word_spans(text), carrier.index("{}")
            shifted = tuple((spans[at][0] + shift, spans[at][1] + shift) for at in places)
            yield Sentence(carrier.format(text), shifted[: len(nodes)], shifted[len(nodes) :])


def _remembered(sentences: set[Sentence], progress: Progress | None) -> dict[Sentence, float]:
    """Each batch is saved as it is scored, so that an interrupted run goes on where it stopped."""
    name = version = model_name()
    if Path(name).is_dir():  # it may be given another model
        version = repr(sorted((str(file), file.stat().st_mtime_ns) for file in Path(name).resolve().iterdir()))
    # The file outlives a project, so it holds digests and no phrases.
    keys = {sentence: sha256(repr((version, *sentence)).encode()).digest()[:16] for sentence in sentences}
    scores = {}
    with _memory() as memory:
        for sentence, key in keys.items():
            if row := memory.execute("SELECT score FROM scores WHERE key = ?", [key]).fetchone():
                scores[sentence] = np.nan if row[0] is None else row[0]
        for batch in _batches(sentences - scores.keys(), progress):
            found = dict(zip(batch, load(name).association(batch).tolist(), strict=True))
            with memory:
                memory.executemany("REPLACE INTO scores VALUES (?, ?)", [(keys[one], found[one]) for one in found])
            scores |= found
    return scores


@contextmanager
def _memory() -> Iterator[sqlite3.Connection]:
    folder = Path(os.environ.get("COLLOLAB_HOME") or user_cache_path("collolab", appauthor=False)).expanduser()
    path = folder / "lm-scores.sqlite3"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as memory:
            memory.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, score REAL) WITHOUT ROWID")
            yield memory
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"cannot keep the language model's scores ({error}). It may be deleted.", str(path)) from error


def _batches(sentences: set[Sentence], progress: Progress | None) -> Iterator[list[Sentence]]:
    """Sentences of like length, which need little padding."""
    ordered = sorted(sentences, key=lambda sentence: (len(sentence.text), sentence))
    bar = require("tqdm.auto", "lm").tqdm(
        total=len(ordered), desc=_STAGE, unit=" phrases", mininterval=1, disable=bool(progress) or not ordered
    )
    with bar:
        for start in range(0, len(ordered), _BATCH):
            if progress:
                progress(start / len(ordered), f"{_STAGE}: {start:,} of {len(ordered):,}")
            yield (batch := ordered[start : start + _BATCH])
            bar.update(len(batch))
