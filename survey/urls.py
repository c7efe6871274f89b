from django.urls import include, path

from survey.views import judging, overview, rater, setup

app_name = "survey"
one_survey = [
    path("", overview.detail, name="detail"),
    path("state/", overview.change_state, name="state"),
    path("open/", setup.opening, name="open"),
    path("delete/", overview.delete, name="delete"),
    path("qr.svg", overview.editors_view(overview.qr_code), name="qr"),
    path("raters/", overview.raters, name="raters"),
    path("raters/<int:rater_id>/erase/", overview.erase, name="erase"),
    path("items/", setup.item_list, name="items"),
    path("items/change/", setup.change_items, name="change_items"),
    path("items/<int:item_id>/", setup.item, name="item"),
    path("settings/", setup.settings, name="settings"),
    path("invitations/", setup.invitations, name="invitations"),
    path("wording/", setup.wording, name="wording"),
    path("questions/", setup.questions, name="questions"),
    path("platform/", setup.platform, name="platform"),
    path("judge/", judging.judge_survey, name="judge"),
    path("preview/", rater.preview, name="preview"),
    path("preregistration/", setup.preregistration, name="preregistration"),
    path("print/", overview.survey_view()(overview.printable), name="print"),
]
urlpatterns = [
    path("surveys/", setup.survey_list, name="list"),
    path("judge/", judging.judge_list, name="judge_list"),
    path("surveys/phrases/", setup.own_phrases, name="phrases"),
    path("surveys/<int:survey_id>/", include(one_survey)),
]
