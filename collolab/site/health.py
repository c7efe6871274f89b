"""An address for a monitor to watch."""

import shutil

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from collocations.models import Project

MIN_FREE_BYTES = 100 * 2**20


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    checks = {"database": _database_answers(), "disk": has_room()}
    is_well = all(checks.values())
    return JsonResponse({"status": "ok" if is_well else "failing"} | checks, status=200 if is_well else 503)


def has_room(size: int = 0) -> bool:
    return shutil.disk_usage(settings.HOME).free > size + MIN_FREE_BYTES


def _database_answers() -> bool:
    try:
        Project.objects.exists()
    except Error:
        connection.close()
        return False
    return True
