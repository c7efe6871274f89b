from django.urls import path

from evaluation.views.reports import shared_report

app_name = "shared"
urlpatterns = [path("<slug:secret>/", shared_report, name="report")]
