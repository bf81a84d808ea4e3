"""What makes a search's topics useless as a facet, and the cure for each."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from clustering import Topic
from sidecar.commands.check.field_kinds import Kinds
from sidecar.commands.check.hit_text import text_of
from sidecar.commands.check.probe import FASTER, Tried
from sidecar.commands.check.stock_text import StockText
from sidecar.commands.remote.findings import Finding, warning
from sidecar.records import some_of
from sidecar.settings import Settings

FEW_HITS = 20

_GIANT = 0.6  # of the hits
_SHOWN = 10  # topics, by a frontend


class Kind(Enum):
    """The name is for scripts, and the value for people."""

    NO_HITS = "no hits"
    FEW_HITS = "too few hits"
    FAILED = "a failed window query"
    LATE = "over the budget"
    NO_TOPICS = "no topics"
    GIANT = "one giant topic"
    MOSTLY_OTHER = "most hits in no topic"
    BOILERPLATE = "labels from boilerplate"
    WRONG_FIELD = "labels from the wrong field"


@dataclass(frozen=True)
class Flaw:
    kind: Kind
    detail: str = ""
    culprits: Sequence[str] = ()  # the labels or the fields

    def finding(self, kinds: Kinds, read: Sequence[str], where: str = "") -> Finding:
        text = f"{self.kind.value}{where}{': ' if self.detail else ''}{self.detail}"
        return warning("Topics", text, _cure(self, kinds, read))


def find(tried: Tried, kinds: Kinds, settings: Settings) -> list[Flaw]:
    """None for a useful facet."""
    if tried.outcome.status == "failed":
        return [Flaw(Kind.FAILED, tried.outcome.reason or "")]
    size = len(tried.outcome.hits)
    if size < min(FEW_HITS, settings.window):
        return [Flaw(Kind.FEW_HITS if size else Kind.NO_HITS)]
    late = [Flaw(Kind.LATE)] if tried.seconds > 0.8 * settings.budget else []
    if not tried.outcome.topics:
        return [*late, Flaw(Kind.NO_TOPICS, tried.outcome.reason or "")]
    return [*late, *_of_sizes(tried), *_of_labels(tried, kinds)]


def _of_sizes(tried: Tried) -> Iterator[Flaw]:
    size, largest, other = len(tried.outcome.hits), tried.outcome.topics[0], len(tried.outcome.other)
    if len(largest.members) > _GIANT * size:
        yield Flaw(Kind.GIANT, f"“{largest.label}” holds {len(largest.members)} of {size} hits", [largest.label])
    if other > size / 2:
        yield Flaw(Kind.MOSTLY_OTHER, f"{other} of {size}")


def _of_labels(tried: Tried, kinds: Kinds) -> Iterator[Flaw]:
    topics = tried.outcome.topics[:_SHOWN]
    sources = {topic.label: field for topic in topics if (field := _odd_source(topic, tried))}
    # One such label among good ones, a brand or a category, does no harm.
    if len(sources) >= min(2, len(topics)):
        names = list(dict.fromkeys(sources.values()))
        holding = " and ".join(f"{name}, which holds {kinds.odd[name]}" for name in names)
        yield Flaw(Kind.WRONG_FIELD, f"{quoted(list(sources))} from {holding}", names)
    stock = StockText(tried.texts)
    sentences = {one.label: found for one in topics if one.label not in sources and (found := stock.behind(one))}
    if sentences:
        example = next(iter(sentences.values()))
        detail = f"{quoted(list(sentences))}; unrelated hits repeat “{example[:80]}{'…' * (len(example) > 80)}”"
        yield Flaw(Kind.BOILERPLATE, detail, list(sentences))


def _odd_source(topic: Topic, tried: Tried) -> str | None:
    """The field with no prose in which, and nowhere else, most of a topic's hits have its label."""
    word = max(topic.label.casefold().split(), key=len)
    counts = dict.fromkeys(tried.odd_texts, 0)
    for member in topic.members:
        held = {name: texts[member].casefold().count(word) for name, texts in tried.odd_texts.items()}
        if text_of(tried.texts[member]).casefold().count(word) <= sum(held.values()):
            counts.update({name: counts[name] + 1 for name in held if held[name]})
    return next((name for name, count in counts.items() if count > len(topic.members) / 2), None)


def _cure(flaw: Flaw, kinds: Kinds, read: Sequence[str]) -> str:
    unread = [name for name in kinds.prose if name not in read]
    more = f"Read more of the text: --fields {','.join(kinds.prose)}." if unread else ""
    block = f"--blocked-labels {shlex.quote(','.join(flaw.culprits))}"
    match flaw.kind:
        case Kind.NO_HITS | Kind.FEW_HITS:
            return f"Topics need {FEW_HITS} hits or so. See that --index and --fields are what your frontend searches."
        case Kind.FAILED:
            return "Try it alone with --query, and see to what the cluster says."
        case Kind.LATE:
            return FASTER
        case Kind.GIANT:
            return f"A click on it narrows little. If the label says nothing here, give {block}. {more}".strip()
        case Kind.BOILERPLATE:
            return f"Give {block}, or index the text without it and name that field with --fields."
        case Kind.WRONG_FIELD if kinds.prose:
            return f"Read only the fields with prose: --fields {','.join(kinds.prose)}."
        case Kind.WRONG_FIELD:
            return "No text field here holds prose. Map the one that does as `text`, or name it with --fields."
        case _:
            return more or "The hits share few words. Raise --window, or name your subjects in a `vocabulary`."


def quoted(labels: Sequence[str]) -> str:
    return some_of(f"“{label[:38]}”" for label in labels)
