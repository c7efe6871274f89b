from django.urls import URLPattern

app_name = "collocations"
urlpatterns: list[URLPattern] = []
