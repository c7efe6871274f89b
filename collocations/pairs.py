"""Finding one candidate with the list that it is ranked in, and linking to its page."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any
from urllib.parse import urlencode

import pandas as pd

from collocations.models import Corpus, Extraction, Project
from collolab.core.association.candidates import find_candidates
from collolab.core.association.modifiability import supplements
from collolab.core.association.ranking import Ranking
from collolab.core.base.errors import InputError
from collolab.core.corpus.search.matches import patterns_for
from collolab.core.corpus.search.nodes import lemma_first, pinned, readings_of
from collolab.core.corpus.search.query import NODE_ROLE, Query
from collolab.core.corpus.search.units import Units
from collolab.core.corpus.wording.concordance import Concordance, concordance
from collolab.core.linguistics.keys import key_column, word_key
from collolab.core.linguistics.patterns import DEPENDENT, HEAD, parse_pattern, pattern_named, roles_of
from collolab.web.tables import Row

# Older extractions are searched only if a link names them.
RECENT_EXTRACTIONS = 10
MOST_LINES = 20_000


@dataclass
class Pair:
    """`at` is the candidate's position in `table`, which holds its node and pattern's whole list."""

    node: str
    collocate: str
    pattern: str
    role: str = ""  # the node's, if known
    corpus: Corpus | None = None
    query: Query = field(default_factory=Query)
    extraction: Extraction | None = None
    table: pd.DataFrame | None = None
    at: int = 0

    def found_in(
        self, project: Project, extraction: Extraction | None, corpus: Corpus | None, subcorpus: dict[str, list[str]]
    ) -> "Pair":
        """From the extraction or corpus named, or else from the newest that has it. If none does, `table` is None."""
        pair = replace(self, corpus=corpus or project.ready_corpora.first(), query=Query(subcorpus=subcorpus))
        sources = [extraction] if extraction else []
        if not (extraction or corpus or subcorpus):
            sources += project.extractions.all()[:RECENT_EXTRACTIONS]
        for source in sources:
            if found := pair.within(source.rows([self.node])):
                examples = source.example_corpus if source.query else pair.corpus
                return replace(found, extraction=source, corpus=examples, query=source.counting)
        return pair.counted() or pair

    @property
    def scored_collocate(self) -> str:
        """The collocate without a preposition that its frequency leaves out."""
        pattern, words = pattern_named(self.pattern, role=self.role), self.collocate.split()
        if len(words) != len(pattern.collocates):
            return self.collocate
        return " ".join(word for word, slot in zip(words, pattern.collocates, strict=True) if slot in pattern.scored)

    def lines(self, limit: int, offset: int = 0, as_examples: bool = False) -> Concordance:
        if not self.corpus:
            return Concordance()
        pattern = self.pattern if self._is_countable() else None
        index, limit = self.corpus.index(), min(limit, MOST_LINES)
        return concordance(index, self.node, self.collocate, pattern, limit, offset, self.query, self.role, as_examples)

    def supplements(self) -> pd.DataFrame | None:
        """The noun's usual adjectives, if there is a tagged corpus to count them in."""
        if not (self.corpus and self._is_countable() and (index := self.corpus.index()).summary["tagged"]):
            return None
        return supplements(index, self.query, self.node, self.pattern, self.collocate, self.role)

    def within(self, candidates: pd.DataFrame) -> "Pair | None":
        """This pair as one of its node's candidates. Where either lacks a pattern, any pattern matches."""
        is_pair = key_column(candidates["collocate"]) == word_key(self.collocate)
        for given, column in ((self.pattern, candidates["pattern"]), (self.role, roles_of(candidates))):
            is_pair &= column.isin([given, ""]) | (not given)
        if not is_pair.any():
            return None
        at, lists = candidates["f"].where(is_pair).argmax(), Ranking(candidates).lists
        row, in_list = candidates.iloc[at], lists == lists[at]
        words = row["node"], row["collocate"], row["pattern"] or self.pattern, row.get(NODE_ROLE) or self.role
        return Pair(*words, self.corpus, self.query, table=candidates[in_list], at=int(in_list[:at].sum()))

    def counted(self) -> "Pair | None":
        """Counted afresh. A pair below the usual cut-off is ranked among all pairs."""
        pattern = self.pattern if self._is_countable() else self.lines(0).pattern
        if not (self.corpus and pattern):
            return None
        index = self.corpus.index()
        # The node is a lemma, and need not be in its commonest class.
        readings = readings_of(Units(index, self.query), [self.node]).get(self.node, [])
        usual = parse_pattern(pattern, index.lang)
        for min_freq, reading in product((self.query.min_freq, 1), lemma_first(readings, self.node)):
            roles = [turned.node_role for turned in usual.around(reading.tag)]
            if roles and self.role in ("", *roles):
                query = replace(
                    self.query, patterns=[pattern], nodes=[pinned(reading)], min_freq=min_freq, node_class=""
                )
                if found := replace(self, pattern="").within(find_candidates(index, query).table):
                    return found
        return None

    def _is_countable(self) -> bool:
        """An uploaded table can name a pattern that the corpus does not have."""
        try:
            return bool(self.corpus and patterns_for(self.corpus.index(), [self.pattern]))
        except InputError:
            return False


def pair_link(project: Project, **fixed: Any) -> Callable[[Row], str]:
    """Links from rows of candidates to their pages. `fixed` is added to each, or stands in for a row's cell."""
    path = project.url("collocations:pair")

    def link(row: Row) -> str:
        cells = {name: row[name] for name in ("node", "collocate", "pattern") if name in row}
        if row.get(NODE_ROLE) in (HEAD, DEPENDENT):
            cells["role"] = row[NODE_ROLE]
        return f"{path}?{urlencode(cells | fixed, doseq=True)}"

    return link
