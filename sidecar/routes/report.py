"""The metrics and the log line of a search that wanted topics."""

from collections.abc import Sequence

from sidecar.facet.resolution import Resolution
from sidecar.monitoring import log, metrics
from sidecar.outcome import Outcome
from sidecar.search.selection import ALL_FIELD, FIELD

_GIANT = 0.6  # a topic that holds more than this share hardly narrows a search


def searches(answers: Sequence[Resolution], added: float) -> None:
    """The searches of one request."""
    for answer in answers:
        if offers := _offers(answer):
            topics(min(offers.values(), key=lambda one: one.status == "complete"), added)
        if answer.plan.top.selections or answer.plan.all.selections:
            metrics.SELECTIONS.labels(_selection_outcome(answer)).inc()
    _count_use([answer for answer in answers if not answer.refusal])


def _offers(answer: Resolution) -> dict[str, Outcome]:
    """The outcomes that a search wanted. A selection on `_topics.all` wants none, unless that is why it is refused."""
    if answer.plan.withheld and not answer.refusal:  # counted, these would dilute the rate of failed topics
        return {}
    wanted = {
        "topics": answer.in_the_key,
        FIELD: (answer.uncounted or answer.outcome) if answer.plan.top else None,
    }
    if answer.all_matches and (answer.plan.all.is_aggregated or answer.refusal):
        wanted[ALL_FIELD] = answer.all_matches.outcome
    return {name: outcome for name, outcome in wanted.items() if outcome}


def _selection_outcome(answer: Resolution) -> str:
    if answer.refusal:
        return "unresolved"
    if not (answer.outcome and answer.plan.top.selections):
        return "phrase"
    return "description" if answer.plan.top.selected_keys & answer.outcome.top.described.keys() else "topic"


def _count_use(answers: Sequence[Resolution]) -> None:
    """Once for each request, as a frontend may send an `_msearch` of several searches for one page."""
    shown: dict[str, Outcome] = {}
    selected = set()
    for answer in answers:
        uses = {FIELD: answer.plan.top, ALL_FIELD: answer.plan.all}
        selected |= {field for field, use in uses.items() if use.selections}
        for name, outcome in _offers(answer).items():
            if outcome.largest_share and (name not in uses or uses[name].is_aggregated):
                shown[name] = outcome
    for name, outcome in shown.items():
        metrics.FACETS_SHOWN.labels(name).inc()
        metrics.GIANT_TOPICS.labels(name).inc(outcome.largest_share > _GIANT)
    if ALL_FIELD in shown:
        metrics.KEY_COVER.observe(shown[ALL_FIELD].keys.cover)
    for field in selected:
        metrics.FACET_SELECTIONS.labels(field).inc()


def topics(outcome: Outcome, added: float) -> None:
    metrics.TOPICS.labels(outcome.status).inc()
    metrics.ADDED.observe(added)
    if outcome.confidence is not None:
        metrics.CONFIDENCE.observe(outcome.confidence)
    if outcome.status == "failed":
        log.failure("topics failed", outcome.error, reason=outcome.reason, took_ms=round(added * 1000))
    elif outcome.is_usable and outcome.top.hits:
        metrics.TOPICS_PER_SEARCH.observe(len(outcome.top.topics))
        metrics.OTHER_SHARE.observe(len(outcome.top.other) / len(outcome.top.hits))
