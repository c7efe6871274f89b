"""Every option, through every interface."""

import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w
from django.core.files.uploadedfile import SimpleUploadedFile
from typer.testing import CliRunner

import collolab
from collocations import services
from collolab.cli.main import app
from collolab.core.association.options import Given, Marking, Scoring
from collolab.core.base.errors import InputError
from collolab.core.base.options import OptionSet
from collolab.core.corpus.reading.options import ReadOptions
from collolab.core.corpus.search.query import Query
from collolab.core.judgements.options import Design, GoldOptions, PlanOptions, RatingsOptions
from collolab.core.study.files import OpenedStudy
from collolab.core.study.options import Inputs, ModelOptions, Options
from tests.conftest import ROOT
from tests.corpora import add_corpus
from tests.metrics.studies import generated

# For each option, a value that is not its default.
SAMPLES = {
    ReadOptions: {
        "lang": "ru",
        "format": "vertical",
        "columns": ["word", "-", "lemma"],
        "tagset": "penn",
        "tag_map": {"Subst*": "NOUN"},
        "tagger": "slovnet",
        "text_column": "body",
        "document_tag": "text",
        "include": "*.vert",
        "encoding": "cp1251",
        "skip_malformed": True,
        "max_tokens": 5000,
    },
    Query: {
        "patterns": ["adj-noun", "window"],
        "nodes": ["beard", "voice"],
        "min_freq": 2,
        "unit": "form",
        "stop_words": ["big"],
        "merges": {"grey": "gray"},
        "subcorpus": {"author": ["Gogol, N.", "a=b"]},
        "span": [0, 3],
        "node_class": "noun",
    },
    Scoring: {"measures": ["mi", "log_dice"]},
    Given: {"node": "beard", "f_node": 9, "n": 900, "window": 10, "pattern": "adj-noun", "node_first": True},
    Marking: {"patterns": ["bigram"], "measure": "mi", "threshold": 2.5},
    RatingsOptions: {
        "scale": [0, 6],
        "labels": {"Yes, 1=1": 6, "Don't know": None},
        "question": ["Is it natural, or odd?"],
        "shape": "long",
        "columns": {"who": "rater"},
        "headings": False,
        "repeats": "last",
        "controls": {"wet voice": "distractor"},
        "anchor": ["safe, sound"],
        "distractor": ["loud beard"],
        "omit": ["Your age"],
    },
    GoldOptions: {"method": "median", "screen": False, "exclude": ["Doe, J."], "keep": ["B"], "seed": 7},
    PlanOptions: {
        "budget": 500,
        "raters": 9,
        "goal": "phrases",
        "measures": ["mi", "t"],
        "k": 4,
        "nodes": ["beard"],
        "more_nodes": False,
        "distractors_per_noun": 0,
        "hourly_rate": 12.5,
        "seed": 7,
    },
    Options: {
        "measures": ["mi", "t"],
        "k": 10,
        "metric": "ap",
        "reference": "gold",
        "pattern": "adj-noun",
        "pooled": True,
        "rated_only": True,
        "strict": True,
        "learn": "dictionary",
        "learn_columns": ["mine"],
        "seed": 7,
    },
    ModelOptions: {"by": ["Native, or not?"]},
    Inputs: {
        "encoding": "cp1251",
        "lang": "ru",
        "nodes": ["beard"],
        "dictionary_columns": ["2"],
        "scale": [0, 1],
        "gold_column": "b.TP",
    },
}
# A command and its function share a name. Their files are missing, so they stop as soon as they have their options.
STEPS = [
    ("index", ["none", "--out", "none"], ReadOptions),
    ("extract", ["none"], Query),
    ("extract", ["none"], Scoring),
    ("score", ["none"], Given),
    ("score", ["none"], Scoring),
    ("annotate", ["none", "none"], Marking),
    ("gold", ["none"], RatingsOptions),
    ("gold", ["none"], GoldOptions),
    ("model", ["none"], RatingsOptions),
    ("model", ["none"], GoldOptions),
    ("model", ["none"], ModelOptions),
    ("plan", ["none"], PlanOptions),
    ("evaluate", ["none"], Options),
    ("evaluate", ["none"], Inputs),
]
VERTICAL = b'<doc id="1" author="a=b">\n<s>\nthick\tADJ\tthick\nbeard\tNOUN\tbeard\n</s>\n</doc>\n'


@pytest.fixture
def arrived(monkeypatch, tmp_path):
    """Asserts that some set of this kind was made with these values, by default all its samples."""
    monkeypatch.chdir(tmp_path)
    made, check = [], OptionSet.__post_init__
    monkeypatch.setattr(OptionSet, "__post_init__", lambda self: (check(self), made.append(self)))

    def assert_arrived(kind, values=None):
        values = values or SAMPLES[kind]
        found = [{name: plain(getattr(one, name)) for name in values} for one in made if isinstance(one, kind)]
        assert values in found
        made.clear()

    return assert_arrived


def plain(value):
    return list(value) if isinstance(value, tuple) else value


def flags(kind):
    for name, value in SAMPLES[kind].items():
        flag = (kind.options()[name].flags or [f"--{name.replace('_', '-')}"])[0]
        if name == "tag_map":
            Path("tags.csv").write_text("Subst*,NOUN\n")
            yield from (flag, "tags.csv")
        elif name in ("span", "scale"):
            yield from (flag, {"span": ",", "scale": "-"}[name].join(map(str, value)))
        elif isinstance(value, bool):
            yield flag if value else flag.replace("--", "--no-")
        elif isinstance(value, dict):
            pairs = pd.Series(value, dtype=object).explode().fillna("").items()
            yield from (f"{flag}={key}={one}" for key, one in pairs)
        else:
            yield from (word for one in np.atleast_1d(value) for word in (flag, str(one)))


@pytest.mark.parametrize("kind", SAMPLES)
def test_every_option_has_a_sample(kind):
    assert SAMPLES[kind].keys() == kind.options().keys()
    assert all(SAMPLES[kind][name] != plain(option.default) for name, option in kind.options().items())


@pytest.mark.parametrize(("name", "arguments", "kind"), STEPS)
def test_every_option_reaches_a_command_and_its_function(arrived, name, arguments, kind):
    assert isinstance(CliRunner().invoke(app, [name, *arguments, *flags(kind)]).exception, InputError)
    arrived(kind)
    function = getattr(collolab, name)
    with pytest.raises(InputError):
        function(*arguments[: 2 if name == "annotate" else 1], **SAMPLES[kind])
    arrived(kind)
    for option in kind.options().values():
        assert option.name in inspect.signature(function).parameters
        assert f"\n{option.name}: " in function.__doc__


def test_every_option_reaches_a_study_file(arrived):
    gold = SAMPLES[RatingsOptions] | SAMPLES[GoldOptions] | {"labels": {"Yes, 1=1": 6, "Don't know": ""}}
    plan = {
        name: SAMPLES[PlanOptions][name]
        for name in ("budget", "goal", "more_nodes", "distractors_per_noun", "hourly_rate")
    }
    study = {
        "corpus": SAMPLES[ReadOptions] | {"files": ["none"]},
        "candidates": SAMPLES[Query],
        "gold": gold | {"ratings": "none"},
        "plan": plan,
        "evaluation": SAMPLES[Options],
        "model": SAMPLES[ModelOptions],
    }
    Path("study.toml").write_text(tomli_w.dumps(study), "utf-8")
    for kind in (ReadOptions, Query, RatingsOptions, GoldOptions, PlanOptions, Options, ModelOptions):
        with pytest.raises(InputError, match="none: cannot be read"):
            OpenedStudy(Path("study.toml"))
        arrived(kind, plan if kind is PlanOptions else None)


def test_every_option_reaches_the_api_and_the_pages(arrived, api, signed_in, project, monkeypatch):
    root, pages = f"/api/projects/{project.pk}", f"/projects/{project.pk}"
    Path("c.vert").write_bytes(VERTICAL)
    corpus = add_corpus(project, Path("c.vert"), "Read")
    held = services.upload_corpus(project, [SimpleUploadedFile("c.vert", VERTICAL)], "Held").pk
    api.post(f"{root}/corpora/{held}/preview/", SAMPLES[ReadOptions], format="json")
    arrived(ReadOptions)
    on_page = {name: value for name, value in SAMPLES[ReadOptions].items() if name not in ("columns", "text_column")}
    on_page.pop("tagger")  # the page offers these three only where the files call for them
    signed_in.post(f"{pages}/corpus/{held}/", on_page | {"tag_map": "Subst* NOUN"})
    arrived(ReadOptions, on_page)

    for kind in (Query, Scoring):
        api.post(f"{root}/extractions/", SAMPLES[kind] | {"corpus": corpus.pk}, format="json")
        arrived(kind)
    typed = {"nodes": "beard voice", "merges": "grey = gray", "left": 0, "right": 3, "corpus": corpus.pk}
    typed["subcorpus"] = ["author=Gogol, N.", "author=a=b"]
    signed_in.post(f"{pages}/candidates/new/", SAMPLES[Query] | typed)
    arrived(Query)
    api.post(f"{root}/corpora/{corpus.pk}/annotate/", SAMPLES[Marking] | {"text": ""}, format="json")
    arrived(Marking)

    for client, address in ((api, f"{root}/extractions/upload/"), (signed_in, f"{pages}/candidates/upload/")):
        client.post(
            address,
            SAMPLES[Given] | {"file": SimpleUploadedFile("c.csv", b"collocate,f\nthick,2\n")},
            format="multipart",
        )
        arrived(Given)

    extraction = services.save_counts(project, generated(3, 8)[0], "Counts")
    design = {name: value for name, value in SAMPLES[PlanOptions].items() if name in Design.options()} | {"depth": 4}
    assert design.keys() == Design.options().keys()
    api.post(f"{root}/surveys/estimate/", design | {"extraction": extraction.pk}, format="json")
    arrived(Design, design)
    api.post(f"{root}/dictionaries/", {"file": SimpleUploadedFile("d.txt", b"thick beard")}, format="multipart")
    for client, address in ((api, f"{root}/results/"), (signed_in, f"{pages}/evaluation/")):
        client.get(address, SAMPLES[Options])
        arrived(Options)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"min_freq": "3"}, "min_freq cannot be '3'. It must be a whole number"),
        ({"min_freq": True}, "It must be a whole number"),
        ({"min_freq": 0}, "It must be at least 1"),
        ({"unit": "word"}, "It must be one of lemma, form"),
        ({"span": [1, 2, 3]}, "It must be 2 numbers"),
        ({"span": 21}, "It must be at most 20"),
        ({"merges": ["a=b"]}, "It must be a table of names and values, each text"),
    ],
)
def test_a_wrong_value_is_named_with_what_is_allowed(given, message):
    with pytest.raises(InputError, match=message):
        collolab.extract("none", **given)


def test_what_is_not_given_takes_its_default_and_numpys_values_count_as_pythons():
    assert Query.read({"min_freq": None, "unit": "", "patterns": []}) == Query()
    assert Query.read({"min_freq": np.int64(2), "nodes": pd.Series(["a", 1])}) == Query(nodes=["a", "1"], min_freq=2)
    assert (Options().k, Options().depth, Options(k=0).depth) == (None, 10, 0)
    with pytest.raises(TypeError, match="minfreq"):
        collolab.extract("none", minfreq=2)


def test_a_tag_map_can_be_a_path_in_python_and_beside_a_study_file(tmp_path):
    (tmp_path / "c.vert").write_text("thick\tQual\tthick\nbeard\tSubst\tbeard\n" * 3)
    (tmp_path / "tags.csv").write_text("Qual,ADJ\nSubst,NOUN\n")
    (tmp_path / "d.txt").write_text("thick beard\n")
    (tmp_path / "s.toml").write_text(
        'lang = "en"\ncorpus = {files = ["c.vert"], tag_map = "tags.csv"}\ndictionary = {file = "d.txt"}'
    )
    corpus = collolab.index(tmp_path / "c.vert", tag_map=tmp_path / "tags.csv", lang="en")
    assert collolab.extract(corpus)["collocate"].tolist() == ["thick"]
    assert OpenedStudy(tmp_path / "s.toml").study.candidates["collocate"].tolist() == ["thick"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_python_and_a_study_file_leave_out_raters_and_answers_as_the_command_does(tmp_path):
    table, _ = generated(2, 3, patterns=("adj-noun",))
    table.to_csv(tmp_path / "c.csv", index=False)
    items = table[["node", "collocate"]].assign(item=table["phrase"])
    answers = {"A": 5, "B": 3, "C": 1, "D": "Don't know"}
    pd.concat(items.assign(rater=rater, rating=one) for rater, one in answers.items()).to_csv(
        tmp_path / "r.csv", index=False
    )
    (tmp_path / "s.toml").write_text(
        """candidates = {file = "c.csv"}
        gold = {ratings = "r.csv", labels = {"Don't know" = ""}, exclude = ["C"], screen = false}"""
    )
    made = collolab.gold(tmp_path / "r.csv", labels={"Don't know": None}, exclude="C", screen=False, lang="en")
    for gold in (made.items, OpenedStudy(tmp_path / "s.toml").study.gold):
        assert set(zip(gold["ratings"], gold["mean"], strict=True)) == {(2, 4)}


def test_commands_start_without_heavy_libraries():
    script = "import sys, collolab.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT, check=True).stdout
    assert not {"numpy", "pandas", "pydantic", "django", "pyarrow"} & set(loaded.split())


@pytest.mark.parametrize("through", ["page", "api"])
def test_every_option_of_ratings_and_gold_reaches_the_api_and_the_pages(api, signed_in, project, through):
    """They make no set of options, so this looks at what is stored. Raters are left out or kept one by one."""
    root, pages = f"/api/projects/{project.pk}", f"/projects/{project.pk}"
    answers = {"thick beard": "6", "wet voice": "0", "safe sound": "Yes", "loud beard": "Don't know", "Your age": "2"}
    rows = [f"{who},{item},{answer},Natural?" for who in "AB" for item, answer in answers.items()]
    text = "\n".join(["who,item,rating,question", *rows, "A,thick beard,5,Natural?", "A,thick beard,1,Odd?"])
    api.post(f"{root}/rating-imports/", {"file": SimpleUploadedFile("r.csv", text.encode())}, format="multipart")
    draft = project.rating_imports.get()
    uses = ["rater", "item", "rating", "question"]
    roles = {"safe sound": "anchor", "wet voice": "distractor", "loud beard": "distractor", "Your age": "omit"}
    layout = {"shape": "long", "uses": uses, "has_headings": True, "scale": [0, 6], "repeats": "last"}
    layout |= {"labels": {"Yes": 6, "Don't know": None}, "question": ["Natural?"], "controls": roles}
    named_otherwise = {"columns", "headings", "anchor", "distractor", "omit"}
    assert RatingsOptions.options().keys() == layout.keys() - {"uses", "has_headings"} | named_otherwise

    if through == "api":
        api.post(f"{root}/rating-imports/{draft.pk}/layout/", layout, format="json")
    else:
        typed = {name: layout[name] for name in ("shape", "has_headings", "repeats", "question")}
        typed |= {f"use_{at}": use for at, use in enumerate(uses)} | {"low": 0, "high": 6}
        typed |= {"anchors": "safe sound", "distractors": "wet voice\nloud beard", "omit": "Your age"}
        typed |= {f"confirm_{doubt}": True for doubt in ("headings", "shape", "columns", "scale")}
        # The menus for answers in words follow the saved scale, and the scale's tick follows the saved menus.
        labels = {"label_0": "none", "label_1": 6}
        for more in ({}, labels, labels):
            signed_in.post(draft.get_absolute_url(), typed | more)
    stored = api.get(f"{root}/rating-imports/{draft.pk}/").json()["layout"]
    assert {name: stored[name] for name in layout} == layout

    assert "error" not in api.post(f"{root}/rating-imports/{draft.pk}/confirm/").json()
    api.post(f"{root}/gold-standards/", {"imports": [draft.pk]})
    settings = {"name": "Revised", "method": "median", "screen": False, "seed": 7}
    assert GoldOptions.options().keys() == settings.keys() - {"name"} | {"exclude", "keep"}
    changes = [("revise", settings)]
    for rater, decision in (("A", "exclude"), ("B", "keep")):
        changes += [("override", {"rater": rater, "reason": "Why", "decision": decision, "exclude": rater == "A"})]
    for action, given in changes:
        newest = project.gold_standards.latest("pk").pk
        if through == "api":
            api.post(f"{root}/gold-standards/{newest}/{action}/", given)
        else:
            signed_in.post(f"{pages}/gold/{newest}/{action}/?rater={given.get('rater')}", given)
    gold = project.gold_standards.latest("pk").computed
    assert (gold.method, gold.screen) == ("median", False)
    assert gold.seed == (7 if through == "api" else 0), "no page offers a seed"
    assert gold.raters["overridden"].all() and gold.raters["excluded"].tolist() == [True, False]
