from django.urls import include, path

app_name = "evaluation"
urlpatterns = [
    path("", include("evaluation.gold.urls")),
]
