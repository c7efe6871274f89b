from django.urls import include, path

from evaluation import dictionaries, entries
from evaluation.text import text
from evaluation.views import findings, reports

app_name = "evaluation"
urlpatterns = [
    path("", include("evaluation.gold.urls")),
    path("evaluation/", findings.answer, name="dashboard"),
    path("evaluation/follow-up/", findings.follow_up, name="follow_up"),
    path("evaluation/nouns/", findings.noun, name="noun"),
    path("evaluation/model/", findings.model, name="model"),
    path("evaluation/disagreements/", findings.disagreements, name="disagreements"),
    path("evaluation/entries/", entries.page, name="entries"),
    path("evaluation/tuning/", findings.tuning, name="tuning"),
    path("evaluation/learning/", findings.learning, name="learning"),
    path("evaluation/preference/", findings.preference, name="preference"),
    path("evaluation/thresholds/", findings.thresholds, name="thresholds"),
    path("text/", text, name="text"),
    path("dictionaries/", dictionaries.dictionaries, name="dictionaries"),
    path("dictionaries/uploads/<int:pk>/", dictionaries.preview, name="upload_preview"),
    path("dictionaries/<int:pk>/", dictionaries.dictionary, name="dictionary"),
    path("dictionaries/<int:pk>/delete/", dictionaries.delete, name="delete_dictionary"),
    path("reports/", reports.reports, name="reports"),
    path("reports/<int:pk>/", reports.report, name="report"),
    path("reports/<int:pk>/share/", reports.share, name="share"),
    path("reports/<int:pk>/delete/", reports.delete_report, name="delete_report"),
]
