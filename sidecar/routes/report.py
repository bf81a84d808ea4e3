"""The metrics and the log line of a search that wanted topics."""

from collections.abc import Sequence

from sidecar import log, metrics
from sidecar.facet.resolution import Resolution
from sidecar.outcome import Outcome


def searches(answers: Sequence[Resolution], added: float) -> None:
    for answer in answers:
        if answer.outcome and (answer.has_key or answer.plan.rewrites):
            topics(answer.outcome, added)
            if answer.plan.selections:
                stale = answer.plan.selected_keys & answer.outcome.described.keys()
                metrics.SELECTIONS.labels("unresolved" if answer.refusal else "description" if stale else "topic").inc()


def topics(outcome: Outcome, added: float) -> None:
    metrics.TOPICS.labels(outcome.status).inc()
    metrics.ADDED.observe(added)
    if outcome.status == "failed":
        log.failure("topics failed", outcome.error, reason=outcome.reason, took_ms=round(added * 1000))
    elif outcome.is_usable and outcome.hits:
        metrics.TOPICS_PER_SEARCH.observe(len(outcome.topics))
        metrics.OTHER_SHARE.observe(len(outcome.other) / len(outcome.hits))
