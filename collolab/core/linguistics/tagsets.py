"""Tag sets, and how they map to the coarse tags of Universal Dependencies. The maps are in tagsets.toml."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from collolab.core.base.errors import InputError
from collolab.core.base.files import Source
from collolab.core.base.tables import column_name, open_table, refuse_rows
from collolab.core.linguistics import read_facts

# An index stores a tag as its place here, so this order is part of the index format.
COARSE: tuple[str, ...] = (
    *("X", "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN"),
    *("NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB"),
)
CODE = {tag: code for code, tag in enumerate(COARSE)}
# The dependency relations that patterns use. An index stores each as its place here, and any other as 0.
RELATIONS = ("", "amod", "obj", "nsubj", "nmod", "obl", "advmod", "compound", "case")
NO_TAG = ("", "_")
# A tag set must know this share of a corpus's tokens. Tag sets overlap, so a wrong one can know well over half.
KNOWN_ENOUGH = 0.9


@dataclass(frozen=True)
class TagSet:
    name: str
    label: str
    rules: tuple[tuple[str, str], ...] = ()  # a regular expression, and the coarse tag of what it matches
    auxiliaries: tuple[str, ...] = ()
    full_verbs: tuple[str, ...] = ()
    helped: str = ""
    preposition_before_noun: str = ""
    any_case: bool = False

    @cached_property
    def _expression(self) -> str:
        return "|".join(f"(?P<r{number}>{rule})" for number, (rule, _) in enumerate(self.rules))

    def coarse(self, tag: str) -> str | None:
        found = re.fullmatch(self._expression, tag)
        if not found and self.any_case:
            found = re.fullmatch(self._expression, tag, re.IGNORECASE)
        return self.rules[int(found.lastgroup[1:])][1] if found and found.lastgroup else None

    def known_share(self, tags: Counter[str]) -> float:
        """Judged by the commonest tags, since a column of words that is tried as tags has thousands."""
        common = tags.most_common(300)
        return sum(count for tag, count in common if self.coarse(tag)) / max(sum(count for _, count in common), 1)

    def with_map(self, tag_map: Mapping[str, str]) -> "TagSet":
        """The researcher's own tags come first: exact ones, and then longer prefixes before shorter."""
        if not tag_map:
            return self
        tags = sorted(tag_map, key=lambda tag: (_is_prefix(tag), -len(tag)))
        rules = tuple((re.escape(tag[:-1]) + ".*" if _is_prefix(tag) else re.escape(tag), tag_map[tag]) for tag in tags)
        label = f"{self.label}, with your own map" if self.rules else "Your own map"
        return replace(self, label=label, rules=rules + self.rules)


def _is_prefix(tag: str) -> bool:
    return tag.endswith("*") and len(tag) > 1


def _tagset(name: str, label: str, tags: dict, suffix: str = "", positional: bool = False, **facts: Any) -> TagSet:
    """tagsets.toml says what each field means."""
    rules = tuple((f"(?:{'|'.join(listed.split())}){suffix}", coarse) for coarse, listed in tags.items())
    for verbs in facts.keys() & {"auxiliaries", "full_verbs"}:
        facts[verbs] = tuple(facts[verbs].split())
    return TagSet(name, label, rules, any_case=not positional, **facts)


TAGSETS = {name: _tagset(name, **entry) for name, entry in read_facts("tagsets.toml").items()}
UNTAGGED = TagSet("none", "No tags", any_case=True)
OFFERED = TAGSETS | {UNTAGGED.name: UNTAGGED}


def counted(tags: Iterable[str]) -> Counter[str]:
    return Counter(tag for tag in tags if tag not in NO_TAG)


def tag_counts(readings: Counter[tuple[str, str]]) -> Counter[str]:
    """Counts of lemmas with their tags, added up by tag."""
    tags = Counter[str]()
    for (_, tag), count in readings.items():
        tags[tag] += count
    return tags


def choose(tags: Counter[str], name: str | None, tag_map: Mapping[str, str]) -> TagSet:
    """The tag set called `name`, or else the one that knows most of `tags`, with the researcher's map on top."""
    if name:
        return replace(OFFERED[name], any_case=True).with_map(tag_map)
    tagsets = [UNTAGGED, *TAGSETS.values()] if tag_map else TAGSETS.values()
    fitting = [tagset.with_map(tag_map) for tagset in tagsets]
    # The first that knows them all is as good as any, and spares compiling the others.
    perfect = next((tagset for tagset in fitting if tagset.known_share(tags) == 1), None)
    return perfect or max(fitting, key=lambda tagset: tagset.known_share(tags))


def unknown_tagset(unknown: Counter[str], total: int, file: str | None) -> InputError:
    examples = ", ".join(tag[:20] for tag, _ in unknown.most_common(8))
    cause = (
        f"the tag set is not known: {unknown.total() / total:.0%} of the tokens have tags such as {examples}. "
        "Name another tag set, or none to read without tags, or give your own map of these tags."
    )
    return InputError(cause, file, setting="tag_map")


def read_tag_map(source: Source) -> dict[str, str]:
    """A table of two columns: a corpus's own tags, and their coarse tags. A header is optional."""
    with open_table(source) as file:
        cells = file.cells
        if cells.shape[1] < 2:
            raise InputError("needs two columns: the corpus's tag and its coarse tag.")
        left, right = (cells[column].str.upper().isin(COARSE).sum() for column in (0, 1))
        table = cells.iloc[:, :2].set_axis(["coarse", "tag"] if left > right else ["tag", "coarse"], axis="columns")
        valid = table["coarse"].str.upper().isin(COARSE).to_numpy()
        # What stands above the first valid row is a title or a header, unless it reads like a mistyped row.
        first = int(valid.argmax())
        heading = table.iloc[:first]
        if not valid.any() or (heading["coarse"].str.isupper() & heading["tag"].map(column_name).ne("tag")).any():
            first = 0
        table = table.iloc[first:]
        refuse_rows(table, ~valid[first:], f"'{{coarse}}' is not a coarse tag. Those are {', '.join(sorted(COARSE))}.")
        table = table.assign(coarse=table["coarse"].str.upper()).drop_duplicates()
        refuse_rows(table, table["tag"].duplicated(), "'{tag}' has two different coarse tags.")
        return dict(zip(table["tag"], table["coarse"], strict=True))


def stand_alone(verbs: np.ndarray, helped: np.ndarray, starts_clause: np.ndarray) -> np.ndarray:
    """Which `verbs` have no `helped` form but themselves in their clause. Each array has a truth value for each token.

    In `hat Angst gehabt` the participle gehabt is helped, so hat is an auxiliary and gehabt a full verb.
    """
    clauses = np.cumsum(starts_clause)
    in_clause = np.bincount(clauses, helped).take(clauses)
    return verbs & (in_clause == helped)
