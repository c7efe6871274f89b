from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from collolab.site.accounts import views

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("sign-in/<int:user_id>/<str:token>/", views.sign_in_link, name="sign_in_link"),
    path("sign-out/", LogoutView.as_view(), name="logout"),
    path("reset/", views.ResetRequest.as_view(), name="password_reset"),
    path("reset/<uidb64>/<token>/", views.ResetConfirm.as_view(), name="password_reset_confirm"),
    path("account/", views.account, name="account"),
    path("account/password/", views.password, name="password"),
    path("account/tokens/", views.tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke_token"),
]
