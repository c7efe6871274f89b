"""Requests generated from the OpenAPI schema get answers that the schema describes, and never a fault."""

import re
import shutil

import pytest
import schemathesis
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from collocations.models import Project
from collolab.site.models import ApiToken

CHECKS = [not_a_server_error, checks.status_code_conformance, checks.content_type_conformance]
CHECKS += [checks.response_schema_conformance]
KINDS = {"corpora": "corpus", "dictionaries": "dictionary", "evaluations": "report", "gold-standards": "gold"}
KINDS |= {"rating-imports": "import"}


@pytest.fixture
def application(study):
    """The WSGI application, kept inside the test's transaction as Django's own test client does."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_the_schema_is_valid(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=str(tmp_path / "schema.yaml"))
    assert "bearer" in (tmp_path / "schema.yaml").read_text()


@pytest.mark.slow
def test_every_operation_keeps_to_the_schema(application, study, researcher, tmp_path):
    schema = schemathesis.openapi.from_wsgi("/api/schema/?format=json", application)
    headers = {"Authorization": f"Bearer {ApiToken(user=researcher, name='tests').issue()}"}
    # This transport does not unpack compressed answers.
    headers["Accept-Encoding"] = "identity"
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 90
    faults, files = [], Project.objects.get().folder
    shutil.copytree(files, tmp_path / "kept")
    for operation in operations:
        modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

        @settings(max_examples=12, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(st.one_of(modes))
        def check(case):
            # Real objects, or nearly every request would end in a 404.
            case.path_parameters |= real_parts(case.path, study)
            with transaction.atomic():
                case.call_and_validate(headers=headers, checks=CHECKS)
                transaction.set_rollback(True)
            shutil.rmtree(files)
            shutil.copytree(tmp_path / "kept", files)

        try:
            check()
        except BaseExceptionGroup as failures:
            faults.append(f"{operation.label}: {failures.message}")
    assert not faults, "\n\n".join(faults)


def real_parts(path, ids):
    parts = {}
    for before, part in re.findall(r"([\w-]+)/\{(\w+)\}", path):
        parts[part] = "items" if part == "table" else ids[KINDS.get(before, before.removesuffix("s"))]
    return parts
