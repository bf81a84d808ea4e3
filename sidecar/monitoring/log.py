"""One JSON line per event, on standard error. Credentials and query text never go into one."""

import json
import logging
import os
import traceback
from datetime import UTC, datetime
from pathlib import Path

from sidecar.monitoring import metrics
from sidecar.monitoring.line_writer import LineWriter

_logger = logging.getLogger("antfacets")

# gunicorn goes on to quote the request in these messages.
_QUOTES_THE_REQUEST = ("Invalid request", "Error handling request")
_PATIENCE = 0.1  # seconds. While the reader keeps up, a line is out before the reply or the crash that follows it


def failure(event: str, error: BaseException | None = None, **fields: object) -> None:
    _logger.warning(event, exc_info=error, extra={"fields": fields})


def notice(event: str) -> None:
    _logger.info(event)


def with_frames(error: Exception) -> Exception:
    """The error, ready to be logged by another process. Pickling would lose its traceback."""
    error.frames = _frames(error)  # type: ignore[attr-defined]
    return error


def _frames(error: BaseException) -> list[str]:
    return [f"{Path(frame.filename).name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)[-6:]]


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": next(filter(message.startswith, _QUOTES_THE_REQUEST), message),
            "pid": record.process,
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message can quote its input, so only its type and place are kept.
            line["error"] = type(error).__name__
            line["at"] = getattr(error, "frames", None) or _frames(error)
        return json.dumps(line)


class _StandardError(logging.Handler):
    """Drops and counts the lines that nobody reads. A plain handler would block every thread that logs."""

    def __init__(self) -> None:
        super().__init__()
        self._writer = LineWriter(_write_whole, on_loss=metrics.LOG_LINES_LOST.inc, most_waiting=500)

    def handle(self, record: logging.LogRecord) -> bool:
        """Without the handler's lock, for which all other threads would wait."""
        self._writer.append(f"{self.format(record)}\n".encode(), _PATIENCE)
        return True


def _write_whole(line: bytes) -> None:
    while line:
        line = line[os.write(2, line) :]


CONFIG = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": JsonFormatter}},
    "handlers": {"stderr": {"()": _StandardError, "formatter": "json"}},
    "root": {"level": "WARNING", "handlers": ["stderr"]},
    "loggers": {
        "antfacets": {"level": "INFO"},
        "gunicorn.error": {"level": "INFO", "handlers": ["stderr"], "propagate": False},
        "gunicorn.access": {"level": "WARNING", "handlers": [], "propagate": False},
        "urllib3": {"level": "ERROR"},  # its warnings hold URLs
    },
}
