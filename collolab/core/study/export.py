"""A study as a folder from which a reader gets the same figures."""

import io
import tomllib
import zipfile
from dataclasses import asdict
from typing import Any

import pandas as pd
import tomli_w

import collolab
from collolab.core.base.export import to_csv
from collolab.core.base.wording import render
from collolab.core.judgements.gold.screening import SCREENING
from collolab.core.judgements.gold.standard import BACKGROUND, Gold, source_of
from collolab.core.judgements.panel import PAIR
from collolab.core.study.gold_methods import COMPUTED_FACTS
from collolab.core.study.report import Report
from collolab.core.study.results import Results
from collolab.core.study.spec import FORMAT

# What `build_gold` needs for scores, screening and alpha.
_RATING_COLUMNS = ["rater", "item", "rating", "role", *PAIR, "expected", "position", "reason", "simulated"]
_RATING_COLUMNS += [BACKGROUND + SCREENING]
_ROOT = "study/"


def export_study(results: Results, fillers: pd.DataFrame, report: Report) -> bytes:
    """A zip of the study file, its inputs, and the tables that running it gives."""
    study = results.study
    tables: dict[str, Any] = {"candidates": study.candidates, "fillers": fillers}
    spec: dict[str, Any] = {"format": FORMAT, "title": study.title, "lang": study.lang}
    spec["candidates"] = asdict(study.query) if study.query else {}
    spec["candidates"].update(
        file="candidates.csv", fillers="fillers.csv", nodes=study.nodes, source=study.sources.candidates
    )
    if study.gold is not None:
        spec["gold"] = {
            "file": "gold.csv",
            "matches": "gold-matches.csv",
            "scale": study.scale,
            "source": study.sources.gold,
        }
        tables |= {"gold": study.gold.drop(columns="rated_by", errors="ignore"), "gold-matches": study.gold_matches}
    if study.dictionary_matches is not None:
        spec["dictionary"] = {"matches": "dictionary-matches.csv", "source": study.sources.dictionary}
        tables["dictionary-matches"] = study.dictionary_matches
    if study.plan:
        spec["plan"] = {"file": "plan.csv"}
        tables["plan"] = study.plan.table()
    spec["evaluation"] = asdict(study.options.filled()) | {"measures": results.comparison.measures}
    spec["facts"] = asdict(study.facts)
    spec["glosses"] = {node: study.glosses[node] for node in study.nodes if node in study.glosses}
    for name, table in report.tables.items():
        # The folder need not have the single ratings, without which running it fits no model.
        place = "model" if name.startswith("model-") else "expected"
        tables[f"{place}/{name}"] = table
    return _folder(spec, {f"{name}.csv": to_csv(table) for name, table in tables.items()})


def with_ratings(folder: bytes, ratings: pd.DataFrame, gold: Gold) -> bytes:
    """An exported folder whose gold standard is computed from `ratings`, of which `gold` was made, under pseudonyms."""
    with zipfile.ZipFile(io.BytesIO(folder)) as archive:
        files = {name.removeprefix(_ROOT): archive.read(name) for name in archive.namelist()}
    pseudonyms = {label: f"{source_of(label)}rater {at}" for at, label in enumerate(gold.raters["rater"], 1)}
    shared = ratings.filter(_RATING_COLUMNS).assign(rater=ratings["rater"].map(pseudonyms))
    spec = tomllib.loads(files["study.toml"].decode())
    del spec["gold"]["file"]
    spec["gold"].update(
        ratings="ratings.csv", method=gold.method, screen=gold.screen, seed=gold.seed, exclude=[], keep=[]
    )
    for rater in gold.raters.query("overridden").itertuples():
        spec["gold"]["exclude" if rater.excluded else "keep"].append(pseudonyms[rater.rater])
    for name in COMPUTED_FACTS:
        spec["facts"].pop(name, None)
    if "model/model-effects.csv" in files:
        spec["model"] = {}
    files["expected/gold.csv"] = files.pop("gold.csv")
    return _folder(spec, files | {"ratings.csv": to_csv(shared)})


def _folder(spec: dict[str, Any], files: dict[str, bytes]) -> bytes:
    readme = render("study_folder.txt", version=collolab.__version__, with_ratings="ratings.csv" in files)
    return zipped(files | {"study.toml": tomli_w.dumps(_given(spec)).encode(), "README.txt": readme.encode()})


def zipped(files: dict[str, bytes], root: str = _ROOT) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(root + name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _given(settings: Any) -> Any:
    """TOML has no word for None."""
    if not isinstance(settings, dict):
        return settings
    return {name: _given(value) for name, value in settings.items() if value is not None}
