"""What makes either field poor as a facet for a search, and the cure for each."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from clustering import LOW_CONFIDENCE, Hit, inspection
from sidecar.commands.check.field_kinds import Kinds
from sidecar.commands.check.keys import SHOWN, Offer
from sidecar.commands.check.probe import FASTER, Tried, text_of
from sidecar.commands.remote.findings import Finding, warning
from sidecar.config.settings import Settings
from sidecar.outcome import Outcome
from sidecar.routes.records import some_of
from sidecar.search.selection import ALL_FIELD
from sidecar.topics.all_matches.trial import NO_KEY_IS_FOUND

FEW_HITS = 20

_GIANT = 0.6  # of the hits
_FEWEST_TOPICS = 3
_MANY = 0.4  # of the labels that are shown


class Kind(Enum):
    """The name is for scripts, and the value for people."""

    NO_HITS = "no hits"
    FEW_HITS = "too few hits"
    FAILED = "a failed window query"
    LATE = "over the budget"
    NO_TOPICS = "no topics"
    FEW_TOPICS = "too few topics to choose from"
    GIANT = "one giant topic"
    MOSTLY_OTHER = "most hits in no topic"
    BOILERPLATE = "labels from boilerplate"
    WRONG_FIELD = "labels from the wrong field"
    DULL = "low confidence in the labels"
    ANALYZERS = "phrases that the index's analyzers cannot find"


@dataclass(frozen=True)
class Flaw:
    kind: Kind
    detail: str = ""
    culprits: Sequence[str] = ()  # the labels or the fields
    field: str = ""  # none if it is a flaw of the search itself

    def __str__(self) -> str:
        return f"{self.kind.value} in {self.field}" if self.field else self.kind.value

    def finding(self, kinds: Kinds, settings: Settings, read: Sequence[str], where: str = "") -> Finding:
        text = f"{self}{where}{': ' if self.detail else ''}{self.detail}"
        return warning("Topics", text, _cure(self, kinds, settings, read))


def find(tried: Tried, kinds: Kinds, settings: Settings, unrelated: Sequence[Hit] = ()) -> list[Flaw]:
    """`unrelated` are other documents of the index. A footer shows itself by being in those too."""
    if tried.outcome.status == "failed":
        return [Flaw(Kind.FAILED, tried.outcome.reason or "")]
    size = len(tried.outcome.top.hits)
    if size < min(FEW_HITS, settings.window):
        return [Flaw(Kind.FEW_HITS if size else Kind.NO_HITS)]
    stock = inspection.stock_text([*tried.texts, *unrelated], settings.language)[:size]
    found = []
    for field, labels in tried.labels.items():
        own = (
            _of_keys(tried, tried.offer, settings)
            if tried.offer and field == ALL_FIELD
            else _of_topics(tried, settings)
        )
        found += [replace(one, field=field) for one in (*own, *_of_labels(labels, tried, kinds, stock))]
    return [flaw for flaw in found if flaw.kind is Kind.WRONG_FIELD] or found  # which then explains the others


def _of_topics(tried: Tried, settings: Settings) -> Iterator[Flaw]:
    outcome, size = tried.outcome, len(tried.outcome.top.hits)
    counts = [(topic.label, len(topic.members)) for topic in outcome.top.topics]
    yield from _of_sizes(counts, size, outcome.reason, tried.seconds / settings.budget)
    yield from _of_confidence(outcome, [label for label, _ in counts])
    if counts and len(outcome.top.other) > size / 2:
        yield Flaw(Kind.MOSTLY_OTHER, f"{len(outcome.top.other)} of {size}")


def _of_keys(tried: Tried, offer: Offer, settings: Settings) -> Iterator[Flaw]:
    said = {
        topic.label: sum(topic.label.casefold() in text_of(tried.texts[at]).casefold() for at in topic.members)
        for topic in tried.outcome.top.topics
    }
    unfound = [label for label, count in offer.found.items() if count < said[label] / 2]
    if offer.outcome.status == "failed":
        yield Flaw(Kind.FAILED, offer.outcome.reason or "")
    elif unfound and len(unfound) >= _MANY * len(offer.found):
        yield Flaw(Kind.ANALYZERS, f"the hits say {quoted(unfound)}, but a search finds few of those hits or none")
    elif offer.outcome.reason == NO_KEY_IS_FOUND:
        yield Flaw(Kind.ANALYZERS, "a search for the best phrases of the hits finds none of those hits")
    else:
        yield from _of_sizes(
            [*offer.counts.items()], offer.matches, offer.outcome.reason, offer.seconds / settings.budget
        )
    yield from _of_confidence(offer.outcome, list(offer.counts))


def _of_confidence(outcome: Outcome, labels: Sequence[str]) -> Iterator[Flaw]:
    if labels and outcome.confidence is not None and outcome.confidence < LOW_CONFIDENCE:
        yield Flaw(Kind.DULL, f"only {outcome.confidence:.0%} of {quoted(labels[:SHOWN])} are expected to be good")


def _of_sizes(counts: Sequence[tuple[str, int]], size: int, reason: str | None, budgets: float) -> Iterator[Flaw]:
    if budgets > 0.8:
        yield Flaw(Kind.LATE)
    if not counts:
        yield Flaw(Kind.NO_TOPICS, reason or "")
    elif counts[0][1] > _GIANT * size:
        yield Flaw(Kind.GIANT, f"“{counts[0][0]}” holds {counts[0][1]} of {size} hits", [counts[0][0]])
    elif len(counts) < _FEWEST_TOPICS:
        yield Flaw(Kind.FEW_TOPICS, f"only {quoted([label for label, _ in counts])}")


def _of_labels(labels: Sequence[str], tried: Tried, kinds: Kinds, stock: Sequence[Sequence[str]]) -> Iterator[Flaw]:
    texts = [text_of(hit).casefold() for hit in tried.texts]

    def is_from(label: str, parts: Sequence[str]) -> bool:
        """Whether most of the hits that say a label say it only in one part of their text."""
        word = max(label.casefold().split(), key=len)
        only = [
            text.count(word) <= part.casefold().count(word)
            for text, part in zip(texts, parts, strict=True)
            if word in text
        ]
        return sum(only) > len(only) / 2

    labels = labels[:SHOWN]
    sources = {label: name for label in labels for name, parts in tried.odd_texts.items() if is_from(label, parts)}
    # One such label among good ones, a brand or a category, does no harm.
    if sources and len(sources) >= min(2, len(labels)):
        names = list(dict.fromkeys(sources.values()))
        holding = " and ".join(f"{name}, which holds {kinds.odd[name]}" for name in names)
        yield Flaw(Kind.WRONG_FIELD, f"{quoted(list(sources))} from {holding}", names)
    passages = [" ".join(" ".join(own).split()) for own in stock]
    if copied := [label for label in labels if label not in sources and is_from(label, passages)]:
        example = next((one for one in passages if copied[0].casefold() in one.casefold()), copied[0])
        yield Flaw(Kind.BOILERPLATE, f"{quoted(copied)}; unrelated hits repeat “{example[:80]}”", copied)


def _cure(flaw: Flaw, kinds: Kinds, settings: Settings, read: Sequence[str]) -> str:
    unread = [name for name in kinds.prose if name not in read]
    more = f"Read more of the text: --fields {','.join(kinds.prose)}." if unread else ""
    culprits = shlex.quote(",".join(flaw.culprits))
    match flaw.kind:
        case Kind.NO_HITS | Kind.FEW_HITS:
            return f"Topics need {FEW_HITS} hits or so. See that --index and --body are what your frontend searches."
        case Kind.FAILED:
            return "Try it alone with --query, and see to what the cluster says."
        case Kind.LATE:
            return FASTER
        case Kind.BOILERPLATE:
            return f"Give --blocked-labels {culprits}, or index the text without it and name that field with --fields."
        case Kind.WRONG_FIELD if kinds.prose:
            return f"Read only the fields with prose: --fields {','.join(kinds.prose)}."
        case Kind.WRONG_FIELD:
            return "No text field here holds prose. Map the one that does as `text`, or name it with --fields."
        case Kind.ANALYZERS:
            return "Index whole words, with the language's own analyzer and no n-gram tokenizer. Name that in --fields."
        case _ if settings.algorithm == "ants-2007":
            return "Leave out --algorithm: `ants-2007` labels as the paper of 2007 did."
        case Kind.DULL if not settings.profile_part:
            return f"Run `antfacets learn`, and give its file with --profile. {more}".strip()
        case Kind.DULL:
            return f"Have the frontend hide a facet whose `confidence` is under {LOW_CONFIDENCE}. {more}".strip()
        case Kind.GIANT:
            return f"Give --hidden-labels {culprits}, less any that say something to your users. {more}".strip()
        case _:
            return more or "The hits share few words. Raise --window, or name your subjects in a `vocabulary`."


def quoted(labels: Sequence[str]) -> str:
    return some_of(f"“{label[:38]}”" for label in labels)
