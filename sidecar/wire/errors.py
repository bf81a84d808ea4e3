"""The sidecar's own errors, in OpenSearch's envelope."""

from typing import Any


class ApiError(Exception):
    """An answer that we give in place of the cluster's."""

    def __init__(self, status: int, kind: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status
        self.kind = kind
        self.reason = reason

    def envelope(self) -> dict[str, Any]:
        cause = {"type": self.kind, "reason": self.reason}
        return {"error": {"root_cause": [cause], **cause}, "status": self.status}


class BadRequest(ApiError):
    def __init__(self, reason: str, kind: str = "illegal_argument_exception") -> None:
        super().__init__(400, kind, reason)


class Forbidden(ApiError):
    def __init__(self, reason: str) -> None:
        super().__init__(403, "security_exception", reason)


class TooLarge(ApiError):
    def __init__(self, reason: str) -> None:
        super().__init__(413, "content_too_long_exception", reason)


class Unreachable(ApiError):
    def __init__(self, reason: str) -> None:
        super().__init__(502, "upstream_unreachable_exception", reason)


class Silent(ApiError):
    def __init__(self, reason: str) -> None:
        super().__init__(504, "upstream_timeout_exception", reason)


class CallerGone(ApiError):
    """Nobody reads this answer. 499 is nginx's status for it."""

    def __init__(self, reason: str) -> None:
        super().__init__(499, "client_closed_request_exception", reason)
