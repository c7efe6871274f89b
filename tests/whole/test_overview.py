from django.core.files.uploadedfile import SimpleUploadedFile

from collocations.models import Project
from collolab.site.projects.steps import steps


def standing(project):
    found = steps(project).values()
    return [step.state for step in found], next(step.shown["action"] for step in found if step.is_next)


def test_a_new_project_starts_with_its_corpus(project):
    assert standing(project) == (["to do"] * 5, "Upload a corpus")


def test_imported_ratings_pass_over_the_first_steps(api, project):
    at, ratings = f"/api/projects/{project.pk}", b"rater,item,rating\na,thick beard,5\nb,thick beard,4\n"
    draft = api.post(f"{at}/rating-imports/", {"file": SimpleUploadedFile("r.csv", ratings)}, "multipart").json()
    api.post(f"{at}/rating-imports/{draft['id']}/confirm/")
    api.post(f"{at}/gold-standards/", {"imports": [draft["id"]]})
    assert standing(project) == (["skipped", "skipped", "skipped", "done", "to do"], "Add a dictionary")


def test_a_changed_rating_reopens_the_gold_step(study):
    project = Project.objects.get()
    assert standing(project) == (["done"] * 5, "See which is best")
    project.surveys.get().raters.update(changes=1000)
    assert standing(project)[0][3] == "under way"
