"""The collocations of a pasted text, whose words are read and scored as a corpus has them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import accumulate, chain, cycle, groupby, pairwise
from threading import Lock

import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import ThreadpoolController

from collolab.core.association.measures import MEASURES, label
from collolab.core.association.options import Marking
from collolab.core.association.ranking import Ranking, measure_name
from collolab.core.base.errors import InputError
from collolab.core.corpus.counting import pair_store
from collolab.core.corpus.counting.counts import whole_pattern
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.reading.blocks import SENTENCE_START
from collolab.core.corpus.search.matches import fits, patterns_for, walk
from collolab.core.corpus.taggers import has_text_extra, lemmas
from collolab.core.corpus.taggers.base import tag_by_shape
from collolab.core.corpus.taggers.choice import built_in
from collolab.core.corpus.taggers.segmentation import WIDTHLESS_SPACE, combining_marks
from collolab.core.linguistics.keys import Span, key_column, pair_keys, word_key, word_keys
from collolab.core.linguistics.languages import language
from collolab.core.linguistics.patterns import BIGRAM, Pattern, used_for
from collolab.core.linguistics.tagsets import COARSE, CODE, tag_counts

_RUN = rf"[^\W_]+(?:[{combining_marks()}\u00ad\u200c]+[^\W_]*|{WIDTHLESS_SPACE}[^\W_]+)*"
_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)+|{_RUN}(?:[-‐‑'’]{_RUN})*|[^\s\x00-\x1f\u200b\u2060\ufeff\ud800-\udfff]")
_DOUBT = 0.15
_thread_pools = cache(ThreadpoolController)

LemmaAndTag = tuple[str, str]
MOST_CHARACTERS = 50_000
# A pasted text is not parsed, and a window would mark nearly every word.
TEXT_PATTERNS = (*used_for("text", tagged=True), *used_for("text", tagged=False))
# A pair is scored from its own counts, without the rest of its node's list.
TEXT_MEASURES = [
    name for name, one in MEASURES.items() if not one.ranks_of and not {"supplements", "phrase"} & {*one.needs}
]
# Eight times commoner than chance, and with p below 0.001.
LEAST_MI, LEAST_G2 = 3, 10.83
_OFFSETS = ["start", "end", "node_start", "node_end", "collocate_start", "collocate_end"]
_COLUMNS = [*_OFFSETS, "text", "node", "pattern", "collocate", "phrase", "f", "score", "verdict"]
_counting = Lock()


def _tokens(text: str, lang: str) -> tuple[list[Span], list[int]]:
    """Each token's place in the text, and the tokens at which sentences start, with one more to close the last."""
    spans: list[Span] = []
    starts, clitics, before = [], language(lang).clitics, None
    for found in _TOKEN.finditer(text):
        if not before or _starts_sentence(before[0], text[before.end() : found.start()], found[0]):
            starts.append(len(spans))
        parts = filter(None, re.split(clitics, found[0])) if clitics else [found[0]]
        spans += pairwise(accumulate(map(len, parts), initial=found.start()))
        before = found
    return spans, [*starts, len(spans)]


def _starts_sentence(before: str, gap: str, form: str) -> bool:
    """Text copied from a PDF breaks its lines anywhere, so one line break before a small letter ends nothing."""
    breaks = len(f"{gap}.".splitlines()) - 1
    return breaks > 1 or ((breaks == 1 or before in ".!?…") and bool(gap) and not form[0].islower())


def _plain(form: str) -> str:
    """Without the soft hyphens and stress marks that would hide the word from a tagger."""
    form = unicodedata.normalize("NFC", form)
    return re.sub("[\u00ad\u200b]|(?<=[\u0400-\u04ff])[\u0300\u0301]", "", form) or form


def _readings(forms: list[str], starts: list[int], corpus: Index) -> list[LemmaAndTag]:
    """Each token's lemma and tag. The corpus says what a form can be, and where that is in doubt a tagger chooses."""
    known, table = corpus.words_with_form(keys := word_keys(forms)), corpus.word_table
    lemma_of, tag_of = table.text("key"), table["tag"]
    options = [
        Counter({(lemma_of[word].as_py(), COARSE[tag_of[word]]): f for word, f in known[key].items()}) for key in keys
    ]
    readings = [
        found.most_common(1)[0][0] if found else _unseen(form, corpus.lang)
        for form, found in zip(forms, options, strict=True)
    ]
    doubtful = [range(start, stop) for start, stop in pairwise(starts) if any(map(_in_doubt, options[start:stop]))]
    if doubtful and has_text_extra():
        # A few sentences are too little work to share, and on a busy server threads would wait for each other.
        with _thread_pools().limit(limits=1):
            tagged = built_in(corpus.lang).tag([[forms[at] for at in places] for places in doubtful])
        for at, (_, tag, lemma) in zip(chain(*doubtful), chain(*tagged), strict=True):
            # X is what a tagger says when it knows no tags.
            if fitting := [reading for reading, _ in options[at].most_common() if reading[1] == tag != "X"]:
                readings[at] = max(fitting, key=lambda reading: reading[0] == word_key(lemma))
    return readings


def _in_doubt(options: Counter[LemmaAndTag]) -> bool:
    """Tagging is the slow step, so it is kept for forms that are often a noun, verb or adjective and often not."""
    tags = tag_counts(options)
    return any(_DOUBT < tags[tag] / max(tags.total(), 1) < 1 - _DOUBT for tag in ("NOUN", "VERB", "ADJ"))


def _unseen(form: str, lang: str) -> LemmaAndTag:
    """The corpus may know its lemma from other forms."""
    lemma, tag = next(iter(lemmas(form, lang)), (form, None))
    return lemma, tag or tag_by_shape(form) or "X"


def annotate(
    index: Index,
    text: str,
    patterns: Sequence[str] = (),
    measure: str = Marking.measure,
    threshold: float | None = None,
    gold: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """One row for each collocation in the text, in order. Offsets count characters, so `text[start:end]` is its text.

    A collocation scores at least `threshold` by `measure`. Without a threshold it passes LEAST_MI and LEAST_G2, or
    has the verdict `collocation` among the items of `gold`.
    """
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The text has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}.")
    usual = used_for("text", tagged=True) if index.summary["tagged"] else [BIGRAM.name]
    chosen = patterns_for(index, patterns or usual)
    if any(pattern.name not in TEXT_PATTERNS for pattern in chosen):
        raise InputError(f"A text can be searched for these patterns only: {', '.join(TEXT_PATTERNS)}.")
    if (measure := measure_name(pd.DataFrame(), measure)) not in TEXT_MEASURES:
        raise InputError(f"{label(measure)} cannot score a pair by itself. Choose from {', '.join(TEXT_MEASURES)}.")
    found = pd.concat(_known_pairs(index, text, chosen), ignore_index=True)
    found["text"] = pd.array([text[start:end] for start, end in zip(found["start"], found["end"], strict=True)], "str")
    values = Ranking(found).values
    found = found.assign(score=values(measure), verdict=_verdicts(found, gold))
    if threshold is None:
        is_strong = (values("mi") >= LEAST_MI) & (values("log_likelihood") >= LEAST_G2)
        kept = found["verdict"].eq("collocation") | is_strong
    else:
        kept = found["score"] >= threshold
    found = found.loc[kept, _COLUMNS].sort_values(["start", "end", "pattern"], ignore_index=True)
    if gold is not None and np.any(gold.get("simulated")):
        found["simulated"] = True
    return found


def stretches(text: str, found: pd.DataFrame) -> list[tuple[str, list[int]]]:
    """The whole text in pieces, each with the rows of the collocations that it is part of.

    Words between a verb and its noun are no part, and a word can be part of several.
    """
    rows_at = [list[int]() for _ in text]
    for row, (_, _, *words) in enumerate(found[_OFFSETS].to_numpy().tolist()):
        first, second = sorted([words[:2], words[2:]])
        gap = range(first[1], second[0]) if text[first[1] : second[0]].isspace() else ()
        for at in chain(range(*first), gap, range(*second)):
            rows_at[at].append(row)
    runs = groupby(range(len(text)), rows_at.__getitem__)
    return [("".join(text[at] for at in places), rows) for rows, places in runs]


def _known_pairs(index: Index, text: str, patterns: list[Pattern]) -> Iterator[pd.DataFrame]:
    """For each pattern, its matches in the text with the corpus's counts."""
    spans, starts = _tokens(text, index.lang)
    readings = _readings([_plain(text[start:end]) for start, end in spans], starts, index)
    words = index.word_table.with_keys(keys := word_keys(lemma for lemma, _ in readings))
    # Each token's lemma by its number, which is that of its first word, or -1 if the corpus lacks it.
    numbers = np.array([min(words.get(key, [-1])) for key in keys], np.int32)
    # As in an index, one more token closes the last sentence.
    tags = np.array([*(CODE[tag] for _, tag in readings), CODE["PUNCT"]], np.uint8)
    tags[starts] |= SENTENCE_START
    offsets = np.array(spans, np.int64).reshape(-1, 2)
    for pattern in patterns:
        matches = np.array(walk(tags, pattern, np.flatnonzero(fits(tags, pattern.node_slot.tags)), index))
        found, rows = pair_store.find(_all_pairs(index, pattern), numbers[matches[pattern.named]])
        table = rows.to_pandas()
        for prefix, slots in {"": pattern.named, "node_": [pattern.node], "collocate_": pattern.collocates}.items():
            covered = offsets[matches[slots][:, found]]
            table[f"{prefix}start"], table[f"{prefix}end"] = covered.min(axis=(0, 2)), covered.max(axis=(0, 2))
        yield table


def _all_pairs(index: Index, pattern: Pattern) -> pa.Table:
    """An index that lacks them, as a small one does, gets them now, if it can be written to."""
    if (table := pair_store.read(index, pattern)) is not None:
        return table
    # Requests that arrive together must not each take the memory for a count.
    with _counting:
        if (table := pair_store.read(index, pattern)) is None:
            table = pa.concat_tables(whole_pattern(index, pattern))
            with suppress(OSError):
                pair_store.write(index, pattern, iter([table]))
        return table


def _verdicts(found: pd.DataFrame, gold: pd.DataFrame | None) -> pd.Series:
    """By lemmas and pattern or, for items that are only a phrase, by their wording."""
    verdicts: pd.Series = pd.Series(np.nan, found.index, "str")
    if gold is None or "verdict" not in gold:
        return verdicts
    items = gold.reindex(columns=["item", "role", "node", "pattern", "collocate", "verdict"]).astype("str").fillna("")
    items = items[items["role"].ne("attention") & items["verdict"].ne("")]
    names = [*(pair_keys(items) + "\t" + items["pattern"]).tolist(), *word_keys(items["item"])]
    known = dict(zip(names, cycle(items["verdict"].tolist())))
    pairs = pair_keys(found) + "\t"
    for keys in (pairs + found["pattern"], pairs, key_column(found["phrase"]), key_column(found["text"])):
        verdicts = verdicts.fillna(keys.map(known.get).astype("str"))
    return verdicts
