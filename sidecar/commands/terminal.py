"""What the commands write for people: text that cannot act on a terminal, a tree of topics, and signs of life."""

import contextlib
import re
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NoReturn

import click

import clustering
from clustering import Hit, Topic
from sidecar.outcome import Outcome
from sidecar.routes.records import counted

if TYPE_CHECKING:
    from tqdm import tqdm

LOADING = "Loading the model and the kernels, which compile on first use"

# Control characters, line separators, what reverses the direction of text, and halves of surrogate pairs.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_TAG = re.compile("</?(?:em|mark|b)>")
_EXAMPLE_CHARS = 90
_QUIET_SECONDS = 1.0


class Refusal(click.ClickException):
    """One line, whatever of the input it quotes."""

    def __init__(self, message: object) -> None:
        super().__init__(printable(str(message)))


def printable(text: str) -> str:
    return _UNSAFE.sub(" ", text)


def echo_json(content: bytes) -> None:
    """JSON itself escapes only the first 32 control characters."""
    lines = (_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", line) for line in content.decode().split("\n"))
    click.echo("\n".join(lines).encode())


def tree(outcome: Outcome, hits: Sequence[Hit] = (), examples: int = 0) -> Iterator[str]:
    """A line for each topic. Under it are some of its hits that are in no subtopic, and then its subtopics."""

    def branches(topics: Sequence[Topic], indent: str) -> Iterator[str]:
        for topic in topics:
            fork, inner = ("└─", indent + "   ") if topic is topics[-1] else ("├─", indent + "│  ")
            yield f"{indent}{fork} {click.style(printable(topic.label), bold=True)} ({len(topic.members)})"
            deeper = {member for part in topic.topics for member in part.members}
            for member in [one for one in topic.members if one not in deeper][:examples]:
                yield inner + ("│ " if topic.topics else "  ") + click.style(_example(hits[member]), dim=True)
            yield from branches(topic.topics, inner)

    reason = f", {outcome.status}: {outcome.reason}" if outcome.reason else ""
    yield f"{counted(len(outcome.top.topics), 'topic')} in {counted(len(outcome.top.hits), 'hit')}{printable(reason)}"
    other = [Topic("In no topic", tuple(outcome.top.other), 0)] if outcome.top.other else []
    yield from branches([*outcome.top.topics, *other], "")


def warm_up(model: str | None) -> None:
    with working(LOADING):
        clustering.warm_up(model)


def progress(doing: str, total: int, unit: str) -> "tqdm[NoReturn]":
    """A bar, on a terminal only, for work that is not over in a blink."""
    from tqdm import tqdm

    return tqdm(desc=doing, total=total, unit=unit, unit_scale=total > 9999, delay=0.2, leave=False, disable=None)


@contextlib.contextmanager
def working(doing: str) -> Iterator[None]:
    """On a terminal, count the seconds of work that takes more than one."""
    from tqdm import tqdm

    done = threading.Event()

    def count() -> None:
        while not done.wait(_QUIET_SECONDS):
            clock.update()

    layout = "{desc}… {elapsed}"
    with tqdm(
        desc=doing, bar_format=layout, delay=_QUIET_SECONDS, leave=False, disable=not sys.stderr.isatty()
    ) as clock:
        counter = threading.Thread(target=count, daemon=True)
        counter.start()
        try:
            yield
        finally:
            done.set()
            counter.join()


def _example(hit: Hit) -> str:
    field = hit.title or hit.snippet
    text = " ".join(printable(_TAG.sub("", field if isinstance(field, str) else " ".join(field))).split())
    return text[:_EXAMPLE_CHARS] + "…" * (len(text) > _EXAMPLE_CHARS) or "(no text)"
