"""The results of `collolab.evaluate`, and several of them as one table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from collolab.core.association.measures import label
from collolab.core.base.errors import InputError
from collolab.core.base.export import Bold, to_latex
from collolab.core.base.wording import number, paragraphs
from collolab.core.metrics.conclusion import in_top, metric_words
from collolab.core.study.dashboard import dashboard, means_plot
from collolab.core.study.experiments import tuning_sections
from collolab.core.study.report import SIMULATED, build_report, to_html
from collolab.core.study.results import evaluate
from collolab.core.study.study import Study
from collolab.core.study.tables import meanings, result_table

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_TUNING_FIGURES = ("lambda-curve", "grid")


class Evaluation:
    """Print it for the answer in words. Where one reference is needed, it is the speakers if given."""

    def __init__(self, study: Study) -> None:
        self._results = evaluate(study)
        self._conclusions = self._results.conclusions

    def __repr__(self) -> str:
        lines = [SIMULATED] if self._results.simulated else []
        for outcome, conclusion in self._conclusions.items():
            lines.append(f"{outcome.reference.label}: {conclusion}")
            lines += [f"  {note}" for note in self._results.notes(outcome)]
        return "\n".join(lines)

    @property
    def candidates(self) -> pd.DataFrame:
        """The candidates as they were read, and after `learn` with the column `learned`."""
        return self._results.marked(self._results.candidates.copy())

    @property
    def summary(self) -> pd.DataFrame:
        """By reference and measure: each metric's mean, the `difference` from the best, and `may_be_best`."""
        return self._results.summary

    @property
    def metrics(self) -> pd.DataFrame:
        """Every metric by reference, pattern, node and measure. The node `(all)` has the mean and its interval."""
        return self._results.metrics

    @property
    def tests(self) -> pd.DataFrame:
        """Each two measures compared node by node. A gap counts where `p_holm` is under 0.05."""
        return self._results.tests

    def table(self, name: str, **asked: Any) -> pd.DataFrame:
        """Any table of results, such as `curves`, `grid` or `top-lists` of a `node`. `.attrs` explains its terms."""
        table = self._results.marked(result_table(self._results, name, **asked)).copy()
        table.attrs.update(meanings(table))
        return table

    def plot(self, name: str | None = None) -> "Figure":
        """A chart by its name, such as `gold-differences`. By default the means with their intervals."""
        from plotly.graph_objects import Figure

        results = self._results
        plots = [means_plot(results, outcome) for outcome in results.scored]
        if name in _TUNING_FIGURES:
            sections = tuning_sections(results, {"grid": self.table("grid")})
        else:
            sections = dashboard(results)
        plots += [plot for section in sections for card in section.panels for plot in card.plots]
        for plot in plots:
            if not name or name == plot.name:
                figure = Figure(plot.figure, layout_template="none")
                return figure.update_layout(title="Simulated ratings", margin_t=70) if results.simulated else figure
        names = dict.fromkeys([*(plot.name for plot in plots), *_TUNING_FIGURES])
        raise InputError(f"There is no chart '{name or ''}'. Choose from {', '.join(names)}.")

    def tune(self) -> pd.DataFrame:
        """RRsum's best weights, scored on nodes that the search never saw, beside the published ones."""
        return self.table("tuning-summary")

    def learn(self, columns: Sequence[str] = ()) -> "Evaluation":
        """The same with the measure `learned`, which may also draw on some numeric `columns` of your own."""
        results = self._results
        columns = [columns] if isinstance(columns, str) else columns
        options = replace(results.options, learn=results.outcomes[0].reference.name, learn_columns=columns)
        return Evaluation(replace(results.study, options=options, learned=None))

    def thresholds(self) -> pd.DataFrame:
        """Precision, recall and F-measure of each measure as a yes or no, at a threshold chosen on other nodes."""
        return self.table("thresholds")

    def report(self, path: str | PathLike[str]) -> None:
        """Write one HTML file with all results and a paragraph on the methods."""
        results = self._results
        html = to_html(results.study.title, results.study.lang, build_report(results).sections, results.simulated)
        Path(path).write_text(html, "utf-8")


class Combined:
    """One table of measures by data set, from evaluations by name. Each gives the metric that decides it.

    Print it, or take `.table`, `.may_be_best` or `.latex()`.
    """

    def __init__(self, evaluations: Mapping[str, Evaluation]) -> None:
        if not isinstance(evaluations, Mapping) or set(map(type, evaluations.values())) != {Evaluation}:
            raise InputError('Give the results of collolab.evaluate by name, as in combine({"Novels": results}).')
        values, leading, self._metrics = {}, {}, {}
        for name, evaluation in evaluations.items():
            results = evaluation._results
            for outcome, found in results.conclusions.items():
                reference = outcome.reference
                heading = f"{name}, {reference.name}" if len(results.outcomes) > 1 else str(name)
                if reference.simulated:
                    heading += " (simulated)"
                if not found.means:
                    raise InputError(f"{heading} has no figures. {found}")
                rows = results.summary.loc[reference.name]
                values[heading], leading[heading] = rows[found.metric], rows["may_be_best"]
                self._metrics[heading] = metric_words(found.metric) + in_top(results.comparison, found.metric)
        self.table = pd.concat(values, axis="columns")
        self.may_be_best = pd.concat(leading, axis="columns").astype("boolean")

    def latex(self, digits: int = 2) -> str:
        """A `tabular` for the booktabs package, with a note that explains it."""
        cells = self._cells(digits, Bold).reset_index(names="Measure")
        cells.attrs = {"numeric": list(self.table), "notes": self._notes("Bold")}
        return to_latex(cells).decode()

    def __repr__(self) -> str:
        return "\n".join([self._cells(2, "[{}]".format).to_string(), *self._notes("In brackets")])

    def _cells(self, digits: int, mark: Callable[[str], str]) -> pd.DataFrame:
        cells = self.table.map(number, "ignore", digits=digits).astype(object).fillna("–")
        for row, column in zip(*self.may_be_best.to_numpy(bool, na_value=False).nonzero(), strict=True):
            cells.iat[row, column] = mark(str(cells.iat[row, column]))
        return cells.rename(label).rename_axis(None)

    def _notes(self, mark: str) -> list[str]:
        untested = list(self.table.columns[self.may_be_best.isna().all()])
        has_gaps = self.table.isna().any(axis=None)
        return paragraphs("combined.txt", metrics=self._metrics, mark=mark, untested=untested, has_gaps=has_gaps)
