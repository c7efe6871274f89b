"""Pagination of the API's lists. The framework imports it before its own views, so it stands alone."""

from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request


class Pagination(LimitOffsetPagination):
    default_limit = 100
    max_limit = 10_000

    def get_offset(self, request: Request) -> int:
        # The database refuses a larger number.
        return min(super().get_offset(request), 2**62)
