from django.urls import path

from evaluation.gold import import_views, results, views

urlpatterns = [
    path("gold/", views.overview, name="gold"),
    path("gold/make/", views.make, name="gold_make"),
    path("gold/<int:pk>/", results.tab, name="gold_items"),
    *(path(f"gold/<int:pk>/{name}/", results.tab, {"name": name}, f"gold_{name}") for name in list(results.TABS)[1:]),
    path("gold/<int:pk>/refresh/", views.refresh, name="gold_refresh"),
    path("gold/<int:pk>/revise/", views.revise, name="gold_revise"),
    path("gold/<int:pk>/override/", views.override, name="gold_override"),
    path("gold/<int:pk>/use/", views.use, name="gold_use"),
    path("gold/<int:pk>/delete/", views.delete, name="gold_delete"),
    path("ratings/<int:pk>/", import_views.detail, name="ratings_import"),
    path("ratings/<int:pk>/erase/", views.erase_imported, name="ratings_import_erase"),
    path("ratings/<int:pk>/delete/", import_views.delete, name="ratings_import_delete"),
]
