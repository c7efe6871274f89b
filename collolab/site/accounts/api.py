"""Endpoints for a researcher's own tokens."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from collolab.site.models import ApiToken
from collolab.web.api import Revocable


class TokenSerializer(serializers.ModelSerializer):
    secret = serializers.CharField(read_only=True, allow_null=True, help_text="Given only when the token is made.")

    class Meta:
        model = ApiToken
        fields = ["id", "name", "created", "secret"]


class TokenViewSet(Revocable):
    """Your tokens. Deleting one revokes it."""

    serializer_class = TokenSerializer
    queryset = ApiToken.objects.none()

    def get_queryset(self) -> QuerySet[ApiToken]:
        return ApiToken.objects.filter(user=self.request.user.pk)

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = ApiToken(user_id=self.request.user.pk, **serializer.validated_data)
        serializer.instance.secret = serializer.instance.issue()
