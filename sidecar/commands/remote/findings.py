"""What a command has to say of the cluster."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    subject: str
    text: str
    cure: str | None = None
    level: Literal["ok", "warn", "FAIL"] = "ok"


def warning(subject: str, text: str, cure: str) -> Finding:
    return Finding(subject, text, cure, "warn")


class Failure(Exception):
    """Nothing more can be done until this is fixed."""

    def __init__(self, subject: str, text: str, cure: str) -> None:
        super().__init__(text)
        self.finding = Finding(subject, text, cure, "FAIL")


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"
