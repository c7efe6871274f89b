from django.urls import include, path

from collolab.site.guards import health
from collolab.site.projects import views
from collolab.site.sharing.views import sharing_page

urlpatterns = [
    # First, since raters make most of the requests.
    path("s/", include("survey.public_urls")),
    path("", views.project_list, name="projects"),
    path("", include("collolab.site.accounts")),
    path("join/<str:secret>/", views.join, name="join"),
    path("projects/<int:project_id>/", include(views)),
    path("sharing/", sharing_page, name="sharing"),
    path("r/", include("evaluation.public_urls")),
    path("api/", include("collolab.site.api")),
    path("health/", health, name="health"),
]

handler400 = "collolab.site.guards.bad_request"
handler403 = "collolab.site.guards.forbidden"
handler404 = "collolab.site.guards.not_found"
handler500 = "collolab.site.guards.server_error"
