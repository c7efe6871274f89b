"""The page and the endpoint by which the computer's owner shares it."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from collocations.access import runs_the_site
from collolab.site.sharing.control import sharing
from collolab.site.sharing.tunnels import PROGRAMS
from collolab.web.api import validated
from collolab.web.forms import input_errors
from collolab.web.pages import back, reporting


def may_share(request: HttpRequest) -> bool:
    """A tunnel opens the whole computer's surveys to the internet, so it is for whoever runs the server."""
    return runs_the_site(request) and not settings.PUBLIC_URL


def sharing_context(request: HttpRequest) -> dict[str, Any]:
    return {"sharing": sharing, "may_share": lambda: may_share(request)}


def _check(request: HttpRequest) -> None:
    if settings.PUBLIC_URL:
        raise PermissionDenied(f"This site needs no tunnel. Raters reach it at {settings.PUBLIC_URL}.")
    if not may_share(request):
        raise PermissionDenied("Only the site's first account, which runs the server, can share it.")


class AddressForm(forms.Form):
    address = forms.CharField(label="Its public address", max_length=300, help_text="Such as https://name.example.org")


def sharing_page(request: HttpRequest) -> HttpResponse:
    _check(request)
    action = request.POST.get("do")
    form = AddressForm(request.POST if action == "paste" else None)
    if action == "start":
        with reporting(request):
            sharing.start()
        return back(request, "sharing") if sharing.tunnel else redirect("sharing")
    if action == "stop":
        sharing.stop()
        messages.success(request, "Sharing has stopped. If the tunnel was your own, stop its program too.")
        return redirect("sharing")
    if form.is_valid():
        with input_errors(form, "address"):
            sharing.paste(form.cleaned_data["address"])
            return redirect("sharing")
    # So that the page can say where another tunnel has to point.
    sharing.open_port()
    return render(request, "site/sharing/page.html", {"form": form, "programs": PROGRAMS})


class TunnelSerializer(serializers.Serializer):
    address = serializers.CharField(default="", help_text="Of a tunnel of your own. Without it, one is started.")
    is_up = serializers.BooleanField(read_only=True, default=False)
    is_public = serializers.BooleanField(
        read_only=True, default=False, help_text="Whether it was seen to work from the internet."
    )
    problem = serializers.CharField(read_only=True, default="")
    cautions = serializers.ListField(child=serializers.CharField(), read_only=True, default=[])


class SharingView(generics.GenericAPIView):
    """The tunnel through which raters reach this computer. For the site's first account."""

    serializer_class = TunnelSerializer

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        _check(request)

    def get(self, request: Request) -> Response:
        return Response(TunnelSerializer(sharing.tunnel or {}).data)

    def put(self, request: Request) -> Response:
        if address := validated(TunnelSerializer, request.data, self)["address"]:
            sharing.paste(address)
        else:
            sharing.start()
        return self.get(request)

    def delete(self, request: Request) -> Response:
        sharing.stop()
        return Response(status=204)
