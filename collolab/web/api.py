"""What all endpoints share: one shape of error, and tables."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import pandas as pd
from django.db.models import Model, ProtectedError, RestrictedError
from django.http import HttpResponseBase
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.fields import empty
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import exception_handler

from collolab.core.base.errors import InputError
from collolab.core.base.export import FORMATS, jsonable
from collolab.core.linguistics.keys import word_keys
from collolab.web.api_defaults import Pagination
from collolab.web.pages import download
from collolab.web.tables import comparable, sorted_by


class Revocable(mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    """Secrets, which are made, listed and deleted but never changed."""

    lookup_value_converter = "int"


def described(name: str, description: str = "") -> dict[str, Any]:
    """An answer in the OpenAPI schema, by its name in responses.toml."""
    schema = {"$ref": f"#/components/schemas/{name}"}
    return {"description": description, "content": {"application/json": {"schema": schema}}}


class Schema(AutoSchema):
    def _get_response_for_code(self, *args: Any, **kwargs: Any) -> Any:
        gives = args[0]
        return described(gives) if isinstance(gives, str) else super()._get_response_for_code(*args, **kwargs)

    def _get_response_bodies(self, direction: Any = "response") -> Any:
        """With what any endpoint may answer."""
        answers = super()._get_response_bodies(direction)
        if "{project_id}" in self.path:
            answers.setdefault("202", described("Job", "The work takes longer. Poll this job until it is done."))
        return answers | {"4XX": described("Error", "The request was refused.")}


def validated(serializer_class: type[serializers.Serializer], data: Any, view: Any) -> dict[str, Any]:
    serializer = serializer_class(data=data, context=view.get_serializer_context())
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def read_parameters(serializer_class: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    """For a page that takes the parameters of an endpoint."""
    serializer = serializer_class(data=data)
    if not serializer.is_valid():
        raise InputError(_by_field(serializer.errors))
    return serializer.validated_data


def uniform_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        error = exceptions.ParseError(str(error))
    elif isinstance(error, ProtectedError | RestrictedError):
        error = exceptions.ParseError("This cannot be deleted, since other results rest on it.")
    elif isinstance(error, RecursionError):
        error = exceptions.ParseError("The request is nested too deeply.")
    response = exception_handler(error, context)
    if response is None:
        return None
    problem = response.data
    if isinstance(error, exceptions.ValidationError) and isinstance(problem, dict):
        response.data = error_body(response.status_code, _by_field(problem), problem)
    else:
        response.data = error_body(response.status_code, flat_message(problem))
    return response


def _by_field(problems: dict[str, Any]) -> str:
    return " ".join(f"{name}: {flat_message(problem)}" for name, problem in problems.items())


def error_body(status: int, message: str, fields: dict[str, Any] | None = None) -> dict[str, Any]:
    return {"error": {"status": status, "message": message, "fields": fields or {}}}


def flat_message(problem: Any) -> str:
    if isinstance(problem, dict | list):
        return " ".join(map(flat_message, problem.values() if isinstance(problem, dict) else problem))
    return str(problem)


def endpoint(
    method: str, takes: Any = None, gives: Any = empty, *, parameters: Sequence[Any] = (), **routing: Any
) -> Callable[[Callable[..., Any]], Any]:
    """Route and document a viewset's method, which gets its row, and as keywords what the serializer `takes`.

    `gives` is a serializer or a name in responses.toml, or such by status, the usual one first. The method returns
    data, a row, a table or a response. `detail=False` has no row, `upload=True` takes a file, and `beside=` shares
    another's address.
    """
    if isinstance(gives, str):
        gives = {200: gives}
    status, serializer = next(iter(gives.items())) if isinstance(gives, dict) else (200, gives)
    beside = routing.pop("beside", None)
    body = {"multipart/form-data": takes} if routing.pop("upload", False) else takes

    def decorate(function: Callable[..., Any]) -> Any:
        @wraps(function)
        def view(self: Any, request: Request, **_: Any) -> HttpResponseBase:
            row = self.get_object() if self.detail else None
            data = request.query_params if method == "get" else request.data
            given = validated(takes, data, self) if takes else {}
            result = function(self, row, **given) if self.detail else function(self, **given)
            if isinstance(result, HttpResponseBase):
                return result
            if isinstance(result, pd.DataFrame):
                name = self.basename if self.action == "list" else self.action
                return table_response(request, result, name, getattr(row, "simulated", False))
            if isinstance(result, Model):
                shown = self.get_serializer_class() if serializer is empty else serializer
                return Response(shown(result, context=self.get_serializer_context()).data, status)
            return Response(jsonable(result), status)

        if beside:
            getattr(beside.mapping, method)(view)
        elif view.__name__ not in ("list", "create"):
            route: Any = action
            route([method], **{"detail": True} | routing)(view)
        in_address = [takes] if takes and method == "get" else []
        return extend_schema(request=body, responses=gives, parameters=[*parameters, *in_address])(view)

    return decorate


def table(takes: Any = None, *, parameters: Sequence[Any] = (), **routing: Any) -> Callable[[Callable[..., Any]], Any]:
    """An endpoint that returns a table. One of a row that is `simulated` says so."""
    shared = [
        OpenApiParameter("limit", int),
        OpenApiParameter("offset", int),
        OpenApiParameter("ordering", description="A column's name, with - before it for highest first."),
        OpenApiParameter("download", enum=list(FORMATS), description="Send all rows as a file."),
    ]
    files = {(200, kind.media_type.split(";")[0]): bytes for kind in FORMATS.values()}
    schema = extend_schema(responses={(200, "application/json"): "Table"} | files, filters=False)
    route = endpoint("get", takes, parameters=[*shared, *parameters], **routing)
    return lambda function: schema(route(function))


def table_response(request: Request, frame: pd.DataFrame, name: str, simulated: bool = False) -> HttpResponseBase:
    """A page of the frame's rows, or all as a file. A parameter named after a text column filters by it."""
    query = request.query_params
    for column in query.keys() & set(frame.select_dtypes(["str", "object", "category"])):
        frame = frame[comparable(frame[column]).isin(word_keys(query.getlist(column)))]
    frame = sorted_by(frame.assign(simulated=True) if simulated else frame, query.get("ordering", ""))
    if "download" in query:
        return download(frame, name, query["download"], for_program=True)
    pagination = Pagination()
    rows: Any = range(len(frame))
    return pagination.get_paginated_response(jsonable(frame.iloc[pagination.paginate_queryset(rows, request) or []]))
