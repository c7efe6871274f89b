from django.urls import include, path

from survey.views import judging, overview, rater, setup

app_name = "survey"
# Each is named after its address.
pages = {
    "state": overview.change_state,
    "delete": overview.delete,
    "raters": overview.raters,
    "print": overview.survey_view(overview.printable),
    "open": setup.opening,
    "items": setup.item_list,
    "settings": setup.settings,
    "invitations": setup.invitations,
    "wording": setup.wording,
    "questions": setup.questions,
    "platform": setup.platform,
    "preregistration": setup.preregistration,
    "judge": judging.judge_survey,
    "preview": rater.preview,
}
one_survey = [
    path("", overview.detail, name="detail"),
    *(path(f"{name}/", view, name=name) for name, view in pages.items()),
    path("qr.svg", overview.editors_view(overview.qr_code), name="qr"),
    path("raters/<int:rater_id>/erase/", overview.erase, name="erase"),
    path("items/change/", setup.change_items, name="change_items"),
    path("items/<int:item_id>/", setup.item, name="item"),
]
urlpatterns = [
    path("surveys/", setup.survey_list, name="list"),
    path("judge/", judging.judge_list, name="judge_list"),
    path("surveys/phrases/", setup.own_phrases, name="phrases"),
    path("surveys/<int:pk>/", include(one_survey)),
]
