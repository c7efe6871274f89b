import io
import subprocess
import sys

import pandas as pd
import pytest

import collolab
from collocations import services
from collocations.uploads import Upload
from collolab.core.association import language_model
from collolab.core.association.candidates import find_candidates
from collolab.core.association.options import Given
from collolab.core.association.scoring import available_measures
from collolab.core.base.errors import InputError
from collolab.core.base.files import File
from collolab.core.corpus.search.query import Query
from collolab.jobs.running import Pending
from tests.language_model import real_model  # noqa: F401

# Each good phrase is followed by a senseless one. The judgements are model-labelled.
PAIRS = {
    "en": [("adj-noun", "rain", "heavy", "literary"), ("verb-noun", "question", "ask", "drink")],
    "ru": [("adj-noun", "дорога", "железная", "жареная"), ("verb-noun", "решение", "принять", "выпить")],
    "sk": [("adj-noun", "škola", "základná", "slaná")],
    "es": [("verb-noun", "agua", "beber", "leer")],
}


def counts(pairs):
    rows = [(node, pattern, word) for pattern, node, *words in pairs for word in words]
    table = pd.DataFrame(rows, columns=["node", "pattern", "collocate"])
    return table.assign(f=3, f_node=10, f_collocate=10, n=1000)


@pytest.mark.usefixtures("real_model")
@pytest.mark.parametrize("lang", PAIRS)
@pytest.mark.parametrize("dropped", [[], ["pattern"]])
def test_the_model_prefers_what_people_say(lang, dropped):
    scores = collolab.score(counts(PAIRS[lang]).drop(columns=dropped), ["lm"])["lm"].to_numpy()
    assert (scores[::2] > scores[1::2] + 1).all()


@pytest.mark.usefixtures("real_model")
def test_the_score_is_what_the_library_gives_for_the_masked_sentences():
    from transformers import pipeline

    fill = pipeline("fill-mask", language_model.DEFAULT_MODEL)

    def chance(text, word, mask=None):
        found = fill(f"It is about the {text}.", targets=[word])
        return (found if mask is None else found[mask])[0]["score"]

    ratio = chance("heavy [MASK]", "rain") / chance("[MASK] [MASK]", "rain", 1)
    ratio *= chance("[MASK] rain", "heavy") / chance("[MASK] [MASK]", "heavy", 0)
    assert 2 ** (2 * collolab.score(counts(PAIRS["en"]), ["lm"])["lm"][0]) == pytest.approx(ratio, rel=1e-3)


@pytest.mark.usefixtures("real_model")
def test_no_phrase_is_scored_twice_even_by_another_process(command, tmp_path, monkeypatch):
    first = collolab.score(counts(PAIRS["en"]), ["lm"])
    counts(PAIRS["en"]).to_csv(tmp_path / "counts.csv", index=False)
    monkeypatch.setattr(language_model, "load", None)
    assert collolab.score(counts(PAIRS["en"])[::-1], ["lm"])["lm"].tolist() == first["lm"].tolist()[::-1]
    done = command("score", "counts.csv", "--measures", "lm")
    assert pd.read_csv(io.StringIO(done.stdout))["lm"].tolist() == pytest.approx(first["lm"].tolist())
    assert "language model" not in done.stderr


@pytest.mark.usefixtures("real_model")
def test_progress_is_reported_or_else_shown(make_index, capsys):
    stages = []
    index = make_index([["cold/ADJ water/NOUN"] * 3])
    find_candidates(index, Query(), ["rrf:lm+mi"], lambda share, stage: stages.append(stage))
    assert "Asking the language model: 0 of 1" in stages
    collolab.score(counts(PAIRS["sk"]), ["lm"])
    assert "Asking the language model" in capsys.readouterr().err


@pytest.mark.usefixtures("real_model")
def test_the_site_scores_in_a_job(project):
    file = File("counts.csv", counts(PAIRS["ru"]).to_csv(index=False).encode())
    with pytest.raises(Pending) as pending:
        Upload.keep(project, file).start(Given(), ["lm", "mi"])
    assert pending.value.job.state == "done"
    assert project.extractions.get().table["collocate"].tolist() == ["железная", "жареная", "принять", "выпить"]
    assert "lm" in available_measures(project.extractions.get().table)
    assert "lm" not in available_measures(services.save_counts(project, counts(PAIRS["ru"]), "plain").table)


@pytest.mark.usefixtures("real_model")
def test_a_folder_without_a_model_is_named(tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.setenv("COLLOLAB_LM", str(tmp_path / "empty"))
    with pytest.raises(InputError, match="empty' could not be loaded"):
        collolab.score(counts(PAIRS["en"]), ["lm"])


def test_without_the_extra_the_measure_says_how_to_get_it(monkeypatch):
    monkeypatch.delenv("COLLOLAB_LM")
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert not language_model.is_usable()
    with pytest.raises(InputError, match=r'pip install "\.\[lm\]"'):
        collolab.score(counts(PAIRS["en"]), ["lm"])


def test_other_measures_load_no_model(monkeypatch):
    monkeypatch.delenv("COLLOLAB_LM")
    program = f"""
import sys, collolab, pandas
collolab.score(pandas.DataFrame({counts(PAIRS["en"]).to_dict("list")}))
assert not {{"torch", "transformers", "huggingface_hub"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
