from django.contrib.auth import views as auth_views
from django.urls import include, path

from collolab.site import projects
from collolab.site.accounts import views as accounts

PROJECT = "projects/<int:project_id>/"

urlpatterns = [
    path("", projects.project_list, name="projects"),
    path("sign-in/", auth_views.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("sign-in/<int:user_id>/<str:token>/", accounts.sign_in_link, name="sign_in_link"),
    path("sign-out/", auth_views.LogoutView.as_view(), name="logout"),
    path(PROJECT, projects.overview, name="project"),
    path(PROJECT + "jobs/", include("collolab.site.jobs")),
    path(PROJECT, include("collocations.urls")),
    path(PROJECT, include("survey.urls")),
    path(PROJECT, include("evaluation.urls")),
    path("s/", include("survey.public_urls")),
    path("r/", include("evaluation.public_urls")),
    path("api/", include("collolab.site.api")),
]

handler400 = "collolab.site.guards.bad_request"
handler403 = "collolab.site.guards.forbidden"
handler404 = "collolab.site.guards.not_found"
handler500 = "collolab.site.guards.server_error"
