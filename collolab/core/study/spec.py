"""The study file: what it may say, checked before any work starts.

Each section is declared as a command is, by sets of options and single ones.
"""

import json
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from collolab.core.base.errors import InputError, in_file
from collolab.core.base.files import File
from collolab.core.base.options import Encoding, Lang, Only, Option, OptionSet, spread
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.search.query import Query
from collolab.core.judgements.options import GoldOptions, PlanOptions, RatingsOptions
from collolab.core.study.options import DictionaryColumns, GoldColumn, ModelOptions, Options
from collolab.core.study.study import Facts, Study

FORMAT = 1
Section = TypeVar("Section")
Name = Annotated[str, Option("A file, relative to the study file.")]
Source = Annotated[str, Option("Where the input is from, which the methods quote.")]
_SECTIONS = ["corpus", "candidates", "gold", "dictionary", "plan", "evaluation", "model", "facts"]
_FILES = ("file", "ratings", "matches", "fillers", "tag_map")
# A plan takes the others from [candidates] and [evaluation].
_OF_PLAN = [name for name in PlanOptions.options() if name not in ("nodes", "measures", "k", "seed")]


@dataclass(frozen=True)
class Head(OptionSet):
    title: Annotated[str, Option("The report's title.")] = Study.title
    lang: Lang = None
    glosses: Annotated[Mapping[str, str], Option("Translations of the nodes.")] = field(default_factory=dict)


@dataclass
class CorpusSection:
    reading: ReadOptions
    files: Annotated[Sequence[str], Option("A corpus's files, folders or archives.", has_commas=True)] = ()
    source: Source = ""


@dataclass
class CandidatesSection:
    query: Query
    file: Name = ""
    fillers: Name = ""
    source: Source = ""


@dataclass
class GoldSection:
    reading: RatingsOptions
    scoring: GoldOptions
    file: Name = ""
    column: GoldColumn = ""
    ratings: Name = ""
    matches: Name = ""
    source: Source = ""
    encoding: Encoding = None


@dataclass
class DictionarySection:
    file: Name = ""
    columns: DictionaryColumns = ()
    matches: Name = ""
    source: Source = ""
    encoding: Encoding = None


@dataclass
class PlanSection:
    options: Annotated[PlanOptions, Only(*_OF_PLAN)]
    file: Name = ""


@dataclass
class EvaluationSection:
    options: Options
    resample_documents: Annotated[bool, Option("Tune again with part of the documents deleted.")] = False


class StudyFile:
    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        with in_file(str(path)):
            self._given = given = _parsed(path)
            self.head = Head.read(given)
            self.corpus = self._section("corpus", CorpusSection, lang=self.head.lang)
            self.candidates = self._section("candidates", CandidatesSection)
            self.evaluation = self._section("evaluation", EvaluationSection)
            self.gold = self._section("gold", GoldSection, seed=self.evaluation.options.seed)
            self.dictionary = self._section("dictionary", DictionarySection)
            self.plan = self._section("plan", PlanSection)
            self.by = self._section("model", ModelOptions).by
            self.facts = _facts(given.get("facts", {}))

            self.is_modelled = "model" in given
            self.has_budget = self.plan.options.budget or self.plan.options.raters
            # Running it then gives the plan.
            self.is_to_be_rated = self.has_budget and not given.get("gold")
            # It compares conditions or groups.
            self.is_experiment = self.by and self.gold.ratings and not (self.corpus.files or self.candidates.file)
            self._check()

    def _section(self, name: str, kind: Callable[..., Section], **defaults: Any) -> Section:
        make, options = spread(kind)
        given = self._given.get(name, {})
        _refuse_unknown(given, [option.name for option in options], f" under [{name}]")
        for key, value in given.items():
            if key in _FILES and value and isinstance(value, str):
                given[key] = str(self.folder / value)
        try:
            return make(**defaults | given)
        except InputError as error:
            # Without its `setting`, for which a command would name a flag.
            raise InputError(f"under [{name}], {error}") from error

    def _check(self) -> None:
        given, gold, candidates = self._given.get, self.gold, self.candidates
        if bool(self.corpus.files) == bool(candidates.file) and not self.is_experiment:
            raise InputError("needs either files under [corpus] or a file under [candidates].")
        if not (given("gold") or given("dictionary") or self.has_budget):
            raise InputError("needs a section [gold] or [dictionary], or a budget under [plan].")
        if given("gold") and bool(gold.file) == bool(gold.ratings):
            raise InputError("needs either a file or ratings under [gold].")
        if gold.file and gold.scoring != GoldOptions(seed=gold.scoring.seed):
            raise InputError("method, screen, exclude and keep under [gold] can apply only to ratings.")
        if self.is_modelled and not (gold.ratings or self.is_to_be_rated):
            raise InputError("needs ratings under [gold], since [model] takes each rater's own.")
        if given("dictionary") and not (self.dictionary.file or self.dictionary.matches):
            raise InputError("needs a file under [dictionary].")
        if given("plan") and len({"file", "budget", "raters"}.intersection(given("plan", {}))) != 1:
            raise InputError("needs one of file, budget and raters under [plan].")
        counting = [name for name in given("candidates", {}) if name in Query.options() and name != "nodes"]
        # An exported folder, which has fillers, records how its candidates were counted.
        if counting and candidates.file and not candidates.fillers:
            raise InputError(f"{', '.join(counting)} under [candidates] can apply only to a corpus.")


def _parsed(path: Path) -> dict[str, Any]:
    try:
        given = tomllib.loads(File.open(path).text())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"is not a TOML file that can be read: {error}.") from error
    if given.get("format", FORMAT) != FORMAT:
        raise InputError(f"has format {given['format']}, and this Collolab reads format {FORMAT}.")
    _refuse_unknown(given, ["format", *Head.options(), *_SECTIONS], "")
    for name in _SECTIONS:
        if not isinstance(given.get(name, {}), dict):
            raise InputError(f"{name} must be a section, which starts with the line [{name}].")
    return given


def _refuse_unknown(given: dict[str, Any], known: Collection[str], place: str) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"there is no setting '{name}'{place}. There are: {', '.join(known)}.")


def _facts(given: dict[str, Any]) -> dict[str, Any]:
    """Those that the file quotes."""
    defaults = vars(Facts())
    _refuse_unknown(given, defaults, " under [facts]")
    try:
        # Only as JSON does strict checking take a table for a dataclass.
        facts = TypeAdapter(Facts).validate_json(json.dumps(given, default=str), strict=True)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"under [facts], {fault['loc'][0]} cannot be {fault['input']!r}. {fault['msg']}.") from error
    return {name: value for name, value in vars(facts).items() if value != defaults[name]}
