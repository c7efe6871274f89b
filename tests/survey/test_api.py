from collocations.models import Project
from survey import services
from survey.models import Survey
from tests.survey.helpers import Visitor, given_items


def test_a_survey_is_planned_edited_run_and_copied_through_the_api(api, project, extraction):
    surveys, design = f"/api/projects/{project.pk}/surveys/", {"extraction": extraction.pk, "ratings_per_item": 3}
    assert api.post(surveys + "estimate/", design).json()["raters"] == 3
    one = f"{surveys}{api.post(surveys, design).json()['id']}/"

    first, second, *_ = api.get(one + "items/?role=distractor").json()["results"]
    assert api.post(f"{one}items/{first['id']}/redraw/").json()["node"] == first["node"]
    assert api.patch(f"{one}items/{second['id']}/", {"phrase": "liquid beard"}).json()["phrase"] == "liquid beard"
    assert api.post(one + "items/", {"role": "attention"}).json()["expected"] == 2
    added = api.post(one + "items/", {"phrase": "full beard", "node": "beard", "collocate": "full"}).json()
    assert api.delete(f"{one}items/{added['id']}/").status_code == 204
    assert api.get(one + "entries/").json()["count"] == 0
    assert api.post(one + "examples/").json()["state"] == "done"
    changed = api.patch(one, {"entry": "invitation", "wording": {"title": "Beards"}}).json()
    assert (changed["wording"]["title"], changed["wording"]["back"]) == ("Beards", "Back")
    assert api.get(one + "plan/").json()["obstacles"] == []
    api.post(one + "invitations/", {"names": ["Guest"]})
    assert api.post(one + "open/").json()["state"] == "open"
    assert "froze" in api.delete(f"{one}items/{second['id']}/").json()["error"]["message"]

    link = api.get(one + "invitations/").json()["results"][0]["link"]
    Visitor(Survey.objects.get(), link[link.index("?") :]).begin().rate()
    assert api.get(one + "progress/").json()["finished"] == 1
    assert api.get(one + "ratings/?role=candidate").json()["count"] == 10
    assert {row["ratings"] for row in api.get(one + "coverage/?role=candidate").json()["results"]} == {1}
    assert api.get(one + "participants/").json()["results"][0]["participant"] == "Guest"
    assert "liquid beard" in api.get(one + "printable/").text
    rater = api.get(one + "raters/").json()["results"][0]["id"]
    assert api.post(f"{one}raters/{rater}/erase/").status_code == 204
    assert api.get(one + "ratings/").json()["count"] == 0
    assert [api.post(f"{one}{step}/").json()["state"] for step in ("pause", "close", "copy")] == [
        "paused",
        "closed",
        "draft",
    ]


def test_another_projects_candidates_and_items_are_out_of_reach(api, researcher, extraction, draft):
    other = Project.start(researcher, name="Other", language="en")
    own = services.survey_from_items(other, given_items(3))
    surveys = f"/api/projects/{other.pk}/surveys/"
    assert api.post(surveys, {"extraction": extraction.pk}).status_code == 400
    assert api.get(f"{surveys}{draft.pk}/items/").status_code == 404
    assert api.delete(f"{surveys}{own.pk}/items/{draft.items.first().pk}/").status_code == 404
    assert api.get(f"{surveys}{own.pk}/qr/").text.count("<svg") == 1
