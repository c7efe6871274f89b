"""Running a study file."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from collolab.core.association.candidates import find_candidates
from collolab.core.association.measures import DEFAULT_MEASURES, meant
from collolab.core.base.errors import InputError
from collolab.core.base.export import to_csv
from collolab.core.base.files import File, written_whole
from collolab.core.base.tables import numbers, read_table, refuse_rows
from collolab.core.base.work import Progress, part, silent
from collolab.core.corpus.index.store import Index
from collolab.core.corpus.opening import open_corpus
from collolab.core.judgements.design import more_nodes
from collolab.core.judgements.gold.standard import Gold
from collolab.core.matching.entries import Match
from collolab.core.metrics.preference import FILLERS
from collolab.core.metrics.references import rated_items
from collolab.core.study.inputs import gold_of, ratings_of, read_candidates, read_study
from collolab.core.study.modelling import Modelling
from collolab.core.study.options import Decoding, Inputs
from collolab.core.study.planning import make_plan
from collolab.core.study.report import build_report, to_html
from collolab.core.study.results import evaluate
from collolab.core.study.spec import StudyFile
from collolab.core.study.study import Sources, Study

_MATCHES = ["entry", "line", "phrase", *Match._fields]


class OpenedStudy(StudyFile):
    """A study file with its inputs read into `study`. One that gives a budget also has its `planning`."""

    study: Study

    def __init__(self, path: Path, progress: Progress = silent) -> None:
        super().__init__(path)
        self._index: Index | None = None
        # A fault in the references shows before the corpus is read for nothing.
        self._read_references()
        self.fillers = _exported(self.candidates.fillers, FILLERS, "f")
        if self.corpus.files:
            self._count(progress)
        elif self.candidates.file:
            decoding = Decoding(lang=self.head.lang)
            self._change(candidates=read_candidates(self.candidates.file, decoding, self.study.options.measures))
        self._change(facts=replace(self.study.facts, **self.facts))
        if self.has_budget:
            self._make_plan()

    def _change(self, **fields: object) -> None:
        self.study = replace(self.study, **fields)  # type: ignore[arg-type]

    def _file(self, name: str, encoding: str | None) -> File | None:
        return Decoding(encoding, self.head.lang).open(name) if name else None

    def _read_references(self) -> None:
        gold, dictionary, query = self.gold, self.dictionary, self.candidates.query
        self.rated: Gold | None = None
        if ratings := self._file(gold.ratings, gold.encoding):
            self.rated = gold_of(ratings_of(ratings, Decoding(), gold.reading, self.by), gold.scoring)
        corpus = self.corpus.source or ", ".join(Path(name).name for name in self.corpus.files)
        self.study = read_study(
            pd.DataFrame(),
            self.rated or self._file(gold.file, gold.encoding),
            self._file(dictionary.file, dictionary.encoding),
            self.plan.file or None,
            Inputs(None, self.head.lang, query.nodes, dictionary.columns, gold.reading.scale, gold.column),
            options=self.evaluation.options,
            query=query,
            title=self.head.title,
            sources=Sources(self.candidates.source or corpus, gold.source, dictionary.source),
            glosses=self.head.glosses,
            dictionary_matches=_exported(dictionary.matches, _MATCHES, "entry"),
        )
        if gold.matches and self.study.gold is not None:
            self._change(gold_matches=_exported(gold.matches, _MATCHES, "entry", len(rated_items(self.study.gold))))

    def _count(self, progress: Progress) -> None:
        study, query = self.study, self.candidates.query
        paths = [self.folder / name for name in self.corpus.files]
        self._index = index = open_corpus(paths, self.corpus.reading, progress=part(progress, 0, 0.7))
        measures = [*filter(meant, study.options.measures or DEFAULT_MEASURES), "mi", "t"]
        counted = find_candidates(index, query, measures, part(progress, 0.7, 1))
        candidates, nodes = counted.table, [*counted.nodes.lemmas, *counted.nodes.missing]
        if study.plan and nodes:
            # A plan adds nodes to those that the file names.
            lacking = more_nodes.in_usual_class(index, query, [node for node in study.plan.nodes if node not in nodes])
            candidates, nodes = more_nodes.with_nodes(candidates, index, query, lacking), []
        summary = index.summary
        facts = replace(study.facts, documents=summary["documents"], tagger=summary["tagger"], whole_patterns=True)
        self._change(candidates=candidates, nodes=nodes, open_index=lambda: index, facts=facts)

    def _make_plan(self) -> None:
        """The study gets the candidates of the plan's nodes, also of those that the plan adds from the corpus."""
        options, candidates, index = self.study.options, self.study.candidates, self._index
        design = replace(self.plan.options, measures=options.measures, k=options.depth, nodes=self.study.nodes).design()
        if index and design.nodes:
            design = replace(design, nodes=candidates["node"].unique().tolist())
            if design.rates_once and design.more_nodes:
                count = more_nodes.nodes_to_try(design.budget or 0)
                candidates = more_nodes.with_more_nodes(candidates, index, self.candidates.query, count).candidates
        self.planning = make_plan(candidates, design, options.seed, self.study.lang, index)
        plan = self.planning.plan
        self._change(candidates=more_nodes.of_nodes(candidates, plan.nodes).reset_index(drop=True), nodes=(), plan=plan)


def run_study(path: Path, out: Path, progress: Progress = silent) -> list[object]:
    """Write the plan, or else the report and its tables, into `out` once all are computed. Gives what to tell."""
    if out.resolve() == path.parent.resolve():
        raise InputError("holds the study file, whose inputs the results could overwrite. Name another.", str(out))
    if out.exists() and not out.is_dir():
        raise InputError("is a file, and the results need a folder.", str(out))
    opened = OpenedStudy(path, part(progress, 0, 0.3))
    study = opened.study
    if opened.is_to_be_rated:
        planning = opened.planning
        _write(out, {"plan": planning.table, "forecast": planning.allocation.outlook(), "candidates": study.candidates})
        return [*planning.notes, planning, f"The plan is {out / 'plan.csv'}."]

    if opened.is_experiment and opened.rated:
        modelling = Modelling(opened.rated, None, opened.by, progress)
        html = to_html(study.title, study.lang, modelling.sections(), modelling.simulated)
        _write(out, {"gold": study.gold, "model-effects": modelling.effects}, html, modelling)
        return [modelling, f"The report is {out / 'report.html'}."]
    return [*_compare(opened, out, progress), f"The report is {out / 'report.html'}."]


def _compare(opened: OpenedStudy, out: Path, progress: Progress) -> list[str]:
    results = evaluate(opened.study, part(progress, 0.3, 0.4))
    study, modelling = results.study, None
    if opened.is_modelled and opened.rated:
        modelling = Modelling(opened.rated, study, opened.by, part(progress, 0.4, 0.5))
    resample, goal = opened.evaluation.resample_documents, study.plan.goal if study.plan else ""
    report = build_report(results, opened.fillers, resample, part(progress, 0.5, 0.9), modelling, goal)
    progress(0.9, "Writing the tables")
    inputs = {"candidates": results.candidates, "gold": study.gold, "dictionary-matches": study.dictionary_matches}
    _write(out, inputs | report.tables, to_html(study.title, study.lang, report.sections, results.simulated), modelling)
    return results.answers()


def _write(out: Path, tables: dict, report: str = "", modelling: Modelling | None = None) -> None:
    files = {f"{name}.csv": to_csv(table) for name, table in tables.items() if table is not None}
    if report:
        files["report.html"] = report.encode()
    if modelling:
        files |= modelling.files_for_r()
    try:
        out.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            with written_whole(out / name) as file:
                file.write(data)
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror}).", str(out)) from error


def _exported(name: str, columns: list[str], count: str, limit: int = 2**62) -> pd.DataFrame | None:
    """One of the tables that an export writes, if it is named. Its column `count` has whole numbers below `limit`."""
    if not name:
        return None
    table = read_table(name, columns)
    table[count] = numbers(table, count, whole=True)
    refuse_rows(table, ~table[count].between(0, limit - 1), f"{count} is {{{count}}}, which is out of range.")
    return table.reset_index(drop=True)
