from django.urls import path

from survey.views import rater

app_name = "rating"
urlpatterns = [
    path("<slug:secret>/", rater.run, name="run"),
    path("<slug:secret>/answers/", rater.answers, name="answers"),
    path("<slug:secret>/withdraw/", rater.withdraw, name="withdraw"),
    path("<slug:secret>/worker.js", rater.worker, name="worker"),
]
