"""A study's report: its methods and all its findings, and the same as one HTML file that needs nothing else."""

import tomllib
from importlib.resources import files
from typing import NamedTuple

import pandas as pd

import collolab
from collolab.core.association.measures import label, lookup
from collolab.core.base.columns import table_html
from collolab.core.base.errors import InputError
from collolab.core.base.wording import paragraphs, render
from collolab.core.base.work import Progress, in_turn, part, silent
from collolab.core.judgements.options import PREDICTORS
from collolab.core.linguistics.languages import language
from collolab.core.linguistics.patterns import pattern_named
from collolab.core.metrics import disagreement, tuning
from collolab.core.metrics.conclusion import metric_words
from collolab.core.study import experiments, listings
from collolab.core.study.dashboard import dashboard
from collolab.core.study.gold_methods import scored
from collolab.core.study.modelling import Modelling
from collolab.core.study.results import Results
from collolab.core.study.sections import Card, Listing, Section
from collolab.core.study.tables import meanings, result_table

REPORT_ROWS = 200
SIMULATED = "Simulated ratings. No person gave them, and they are no evidence about the language or the measures."


class Report(NamedTuple):
    """`tables` are whole, and the sections show the first rows of each."""

    sections: list[Section]
    tables: dict[str, pd.DataFrame]


def build_report(
    results: Results,
    fillers: pd.DataFrame | None = None,
    resample_documents: bool = False,
    progress: Progress = silent,
    modelling: Modelling | None = None,
    goal: str = "",
) -> Report:
    """`modelling` needs the single ratings, which a study lacks. `goal` is what the rated items were chosen for."""
    progress(0, "Scoring the measures")
    answers, *details = dashboard(results)
    tables, further = {}, []
    if "n" in results.candidates and not (results.options.pooled or results.outcomes[0].is_planned):
        names = ["grid", "draws-candidates"]
        if resample_documents:
            names.append("draws-documents")
        try:
            tuned = tuning.tune(results.outcomes[0], seed=results.options.seed)
        except InputError as error:
            further.append(Section("The best weights for RRsum", str(error), []))
        else:
            for name, step in in_turn(part(progress, 0.1, 0.7), names):
                tables[name] = result_table(results, name, step)
            further += experiments.tuning_sections(results, tables, tuned)
        preferences = result_table(results, "preferences", part(progress, 0.7, 0.9), counted=fillers)
        further.append(experiments.preference_section(results, preferences))
    if results.options.learn:
        further.append(experiments.learning_section(results))
    progress(0.9, "Finding disagreements")
    groups = disagreement.groups(results.opinions(results.listed()))
    further += [experiments.disagreement_section(group) for group in groups if len(group.rows)]
    for section in further:
        section.folded = True

    sheets = [sheet for section in details + further for sheet in section.sheets]
    separate = [sheet for outcome in results.scored for sheet in listings.of_reference(outcome).values()]
    tables |= {sheet.name: sheet.frame for sheet in sheets + separate}
    terms = [("metrics", *pair) for pair in meanings(results.metrics).items()]
    terms += [(sheet.name, column.name, column.help) for sheet in sheets for column in sheet.shown() if column.help]
    tables |= {"metrics": results.metrics, "glossary": pd.DataFrame(terms, columns=["table", "term", "meaning"])}

    sections = [answers, Section("Methods", "", [Card("", text=methods(results, modelling))]), *details]
    if modelling:
        tables |= {"model-effects": modelling.effects, "model-correlations": modelling.correlations}
        predictors = modelling.sections(goal)
        predictors[0].title = predictors[0].title or "What predicts the ratings?"
        if goal == PREDICTORS:
            answers.title = "Which measure is best?"
            sections = predictors + sections
        else:
            sections += predictors
    sections += further
    for section in sections:
        for card in section.panels:
            _shorten(card)
    return Report(sections, {name: results.marked(table) for name, table in tables.items()})


def methods(results: Results, modelling: Modelling | None = None) -> list[str]:
    """The paragraphs, filled in with the study's own settings and counts, and then the works that they cite."""
    works = tomllib.loads((files(__package__) / "citations.toml").read_text("utf-8"))
    sources = works.pop("measures")
    study, outcome = results.study, results.by_reference.get("dictionary")
    cited = {key for key in works if key in (study.facts.collection or "")}

    def cite(key: str) -> str:
        cited.add(key)
        return key

    text = paragraphs(
        "methods.txt",
        results=results,
        study=study,
        modelling=modelling,
        gold=scored(results),
        language=language(study.lang).name,
        patterns=[f"{name} ({pattern_named(name).label.lower()})" for name in results.comparison.patterns],
        listed_candidates=outcome and (outcome.hit & results.comparison.kept).sum(),
        version=collolab.__version__,
        metric_words=metric_words,
        lookup=lookup,
        sources=sources,
        label=label,
        cite=cite,
    )
    return text + sorted(works[key].format(version=collolab.__version__) for key in cited)


def to_html(title: str, lang: str, sections: list[Section], simulated: bool) -> str:
    def table(sheet: Listing) -> str:
        return table_html(sheet.name, sheet.title, sheet.frame, sheet.shown(), lang)

    return render(
        "report.html",
        title=title,
        warning=simulated and SIMULATED,
        sections=[section.html(table, lambda plot: plot.html(simulated)) for section in sections],
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
    )


def _shorten(card: Card) -> None:
    """A table keeps its first rows. What a column says in every row goes into the caption, unless it names the rows."""
    longest = max((len(sheet.frame) for sheet in card.sheets), default=0)
    if longest > REPORT_ROWS:
        card.notes.append(f"These are the first {REPORT_ROWS} of {longest:,} rows.")
    for sheet in card.sheets:
        frame = sheet.frame.head(REPORT_ROWS)
        constant = [column for column in sheet.shown()[1:] if len(frame) > 1 and column.is_constant(frame)]
        sheet.frame = frame.drop(columns=[column.name for column in constant])
        for row in frame.head(1).to_dict("records"):
            said = [f"{one.label}: {(one.render or one.text)(row)}" for one in constant if pd.notna(row[one.name])]
            if said:
                sheet.caption = f"{sheet.caption.rstrip('.')}. In every row, {'; '.join(said)}.".removeprefix(". ")
