import gzip

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from collocations.models import Corpus, Extraction
from collolab.core.corpus.taggers import choice
from collolab.jobs.models import Job


@pytest.fixture
def upload(signed_in, at):
    def send(*files):
        answer = signed_in.post(at("corpus/"), {"files": [SimpleUploadedFile(*file) for file in files]}, follow=True)
        return answer, Corpus.objects.first()

    return send


def test_an_upload_is_previewed_then_imported_and_leads_on(upload, signed_in, vertical):
    answer, corpus = upload(("prose.vert.gz", gzip.compress(vertical.read_bytes())))
    assert "Universal Dependencies" in answer.text and not corpus.ready
    answer = signed_in.post(corpus.get_absolute_url(), {"import": "", "lang": "ru"}, follow=True)
    assert "prose is ready, with 159 tokens in 2 documents" in answer.text and "Find candidates" in answer.text
    assert not corpus.source.exists()
    assert "Gogol stories" in signed_in.get(corpus.get_absolute_url()).text


def test_files_of_one_name_are_all_kept(upload, vertical):
    _, corpus = upload(*[("я" * 200 + ".vert", vertical.read_bytes())] * 2)
    assert len(corpus.files()) == 2


def test_a_malformed_line_is_named_and_can_be_skipped(upload, signed_in, vertical):
    answer, corpus = upload(("prose.vert", vertical.read_bytes().replace("\tволос\n".encode(), b"\n", 1)))
    assert "prose.vert, line 69" in answer.text and 'name="import"' not in answer.text
    signed_in.post(corpus.get_absolute_url(), {"import": ""})
    assert "line 69" in Job.objects.get().error and not (corpus.folder / "index").exists()
    signed_in.post(corpus.get_absolute_url(), {"import": "", "skip_malformed": "on"})
    assert Corpus.objects.get().summary["skipped_sentences"] == 1


def test_an_unknown_tag_set_is_put_right_with_a_map(upload, signed_in):
    answer, corpus = upload(("own.vert", b"grey\tqq1\tgrey\nhairs\tzz2\thair\n" * 30))
    assert answer.context["preview"].problem
    answer = signed_in.post(corpus.get_absolute_url(), {"tag_map": "qq1 = ADJ\nzz* noun"}, follow=True)
    assert answer.context["preview"].tokens.tag[:2].tolist() == ["ADJ", "NOUN"]


def test_refused_column_roles_can_be_corrected(upload, signed_in, vertical):
    _, corpus = upload(("prose.vert", vertical.read_bytes()))
    answer = signed_in.post(corpus.get_absolute_url(), {"column_3": "word"}, follow=True)
    assert "Only one column" in answer.text
    answer = signed_in.post(corpus.get_absolute_url(), {"column_1": "-"}, follow=True)
    assert answer.context["preview"].tokens.word[0] == "густой"


def test_a_cancelled_import_can_be_started_again(upload, signed_in, vertical, at, monkeypatch):
    _, corpus = upload(("prose.vert", vertical.read_bytes()))
    with monkeypatch.context() as no_worker:
        no_worker.setattr("collolab.jobs.running._enqueue", lambda job: None)
        assert "Cancel" in signed_in.post(corpus.get_absolute_url(), {"import": ""}, follow=True).text
    signed_in.post(at(f"jobs/{Job.objects.get().pk}/cancel/"))
    assert "was cancelled" in signed_in.get(corpus.get_absolute_url()).text
    signed_in.post(at(f"jobs/{Job.objects.get().pk}/retry/"))
    assert Corpus.objects.get().ready


def test_deleting_asks_first_removes_the_files_and_keeps_the_candidates(signed_in, corpus, extraction, at):
    address = at(f"corpus/{corpus.pk}/delete/")
    assert "Delete Prose?" in signed_in.get(address).text and corpus.folder.exists()
    signed_in.post(address)
    assert not corpus.folder.exists() and Extraction.objects.get().corpus is None
    assert "густая борода" in signed_in.get(extraction.get_absolute_url()).text
    assert "No examples" in signed_in.get(at("pair/?node=борода&collocate=густой")).text


def test_the_preview_never_shows_where_the_server_keeps_files(upload, settings):
    for content in (b"", b"\0\1\2" * 50, b"\x1f\x8b\x08 broken"):
        answer, _ = upload(("odd.bin", content))
        assert answer.context["preview"].problem and str(settings.MEDIA_ROOT) not in answer.text


def test_the_preview_warns_of_another_language_and_enter_only_updates_it(upload):
    answer, _ = upload(("tale.txt", "It was the end of the day, and he was in the café.".encode()))
    assert "seems to be in English, but is read as Russian" in answer.text and "Russian, as chosen" in answer.text
    assert "<dt>Encoding</dt><dd>utf-8</dd>" in answer.text
    first_button = answer.text.partition('id="reading"')[2].partition("</button>")[0]
    assert first_button.endswith("Update the preview")


def test_a_language_without_its_tagger_leads_to_installing_it(upload, project, monkeypatch):
    monkeypatch.setattr(choice, "installed_pipelines", list)
    project.language = "es"
    project.save()
    answer, _ = upload(("cuento.txt", "Ella bebió una taza de café en la casa de su madre.".encode()))
    assert "Install it and import" in answer.text
    assert '<button form="reading" name="import">Import without tags</button>' in answer.text


def test_a_corpus_is_named_after_its_whole_file_and_can_be_renamed(upload, signed_in, vertical, api, project):
    _, corpus = upload(("А.П. Чехов. Рассказы.zip", vertical.read_bytes()))
    assert corpus.name == "А.П. Чехов. Рассказы"
    signed_in.post(corpus.get_absolute_url(), {"import": ""})
    assert "<h1>Чехов</h1>" in signed_in.post(corpus.get_absolute_url(), {"name": "Чехов"}, follow=True).text
    assert "<h1>Чехов</h1>" in signed_in.post(corpus.get_absolute_url(), {"name": " "}).text
    answer = api.patch(f"/api/projects/{project.pk}/corpora/{corpus.pk}/", {"name": "Tales", "ready": False}, "json")
    assert (answer.json()["name"], answer.json()["ready"]) == ("Tales", True)


def test_a_pipeline_that_cannot_load_is_named_and_the_upload_can_go_on(upload, signed_in, project, monkeypatch):
    monkeypatch.setattr(choice, "installed_pipelines", lambda: ["es_broken"])
    project.language = "es"
    project.save()
    answer, corpus = upload(("cuento.txt", "Ella bebió una taza de café en la casa de su madre.".encode()))
    assert (
        "es_broken cannot be loaded" in answer.text and "Discard" in answer.text and 'value="built-in"' in answer.text
    )
    signed_in.post(corpus.get_absolute_url(), {"import": "", "lang": "es", "tagger": "built-in"})
    assert Corpus.objects.get().ready


def test_step_one_says_how_much_text_a_study_needs_and_whether_an_upload_is_enough(upload, signed_in, at, vertical):
    assert "download/Russian" in (text := signed_in.get(at("corpus/")).text) and "20231101.ru" in text
    answer, _ = upload(("prose.vert", vertical.read_bytes()))
    assert "About 160 tokens" in answer.text and "too little" in answer.text and "Tagging will" not in answer.text
    answer, corpus = upload(("prose.txt.gz", gzip.compress("Я и он. ".encode() * 750_000)))
    assert "About 3.0 million tokens" in answer.text and "enough to compare" in answer.text
    answer = signed_in.post(corpus.get_absolute_url(), {"lang": "ru", "max_tokens": "5000"}, follow=True)
    assert "5,000 are taken" in answer.text and "Tagging will take less than a minute" in answer.text
