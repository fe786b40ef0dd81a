"""How any part of the gateway says no."""

from http import HTTPStatus

from sitemill_shared.api import Problem
from sitemill_shared.errors import SitemillError


class Refusal(SitemillError):
    """Becomes the answer to the request. Its text must hold nothing secret."""

    def __init__(self, status: HTTPStatus, error: str, field: str | None = None) -> None:
        super().__init__(error)
        self.status = status
        self.problem = Problem(error, field)


def invalid(field: str, error: str) -> Refusal:
    return Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, error, field)
