"""Every Prometheus metric. Label values come from fixed sets, never from a caller."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 1.5, 2, 5, 15, 60)

REQUESTS = Counter("antfacets_requests_total", "Requests answered.", ["route", "code"])
TOPICS = Counter("antfacets_topics_total", "Searches that wanted topics, by how that ended.", ["status"])
SHED = Counter("antfacets_shed_total", "Windows left without topics to protect searches.", ["cause"])
SELECTIONS = Counter("antfacets_selections_total", "Searches that selected a topic.", ["outcome"])
CACHE = Counter("antfacets_cache_total", "Look-ups of a window's topics in the cache.", ["result"])
REUSE = Counter("antfacets_reuse_total", "Look-ups of the keys of _topics.all that a caller was offered.", ["result"])
FACETS_SHOWN = Counter("antfacets_facets_shown_total", "Requests answered with at least one topic.", ["field"])
FACET_SELECTIONS = Counter("antfacets_facet_selections_total", "Requests answered with a topic selected.", ["field"])
TOPICS_SHOWN = Counter("antfacets_topics_shown_total", "First pages that showed topics.", ["field", "pattern"])
TOPICS_SELECTED = Counter("antfacets_topics_selected_total", "First pages with a topic selected.", ["field", "pattern"])
EVENTS_LOST = Counter("antfacets_events_lost_total", "Events that a slow or full disk did not take.")
LOG_LINES_LOST = Counter("antfacets_log_lines_lost_total", "Log lines that standard error did not take.")
WITHHELD = Counter(
    "antfacets_withheld_total", "Searches that the setting mode or share left without topics.", ["cause"]
)
GIANT_TOPICS = Counter("antfacets_giant_topics_total", "Facets shown in which one topic holds over 60%.", ["field"])
RELOADS = Counter("antfacets_reloads_total", "Times that SIGHUP had the settings read again.", ["outcome"])
SNIPPETS = Counter("antfacets_snippets_total", "Windows read, by who cut their snippets.", ["way"])
PROFILE = Counter("antfacets_profile_total", "Windows, by whether a part of the profile serves them.", ["result"])
SHARED = Counter("antfacets_shared_windows_total", "Searches that needed no window of their own.")
WINDOW_BYTES = Counter("antfacets_window_bytes_total", "Bytes of the replies to window queries.")
UPSTREAM_ERRORS = Counter("antfacets_upstream_errors_total", "Calls that the cluster did not answer whole.", ["kind"])

ADDED = Histogram("antfacets_added_seconds", "Time added to a search that wanted topics.", buckets=_SECONDS)
STAGE = Histogram("antfacets_stage_seconds", "Time in each stage of finding topics.", ["stage"], buckets=_SECONDS)
UPSTREAM = Histogram("antfacets_upstream_seconds", "Time until the cluster's reply began.", ["call"], buckets=_SECONDS)
WINDOW_TOOK = Histogram("antfacets_window_took_seconds", "The cluster's own time for a window query.", buckets=_SECONDS)
REQUEST_SECONDS = Histogram(
    "antfacets_request_seconds", "All the time that a caller waits for a reply to begin.", ["route"], buckets=_SECONDS
)
ITERATIONS = Histogram("antfacets_iterations", "Iterations per clustering.", buckets=[10**n for n in range(1, 9)])
TOPICS_PER_SEARCH = Histogram(
    "antfacets_topics_per_search", "Top-level topics per search.", buckets=(0, 1, 2, 3, 5, 8, 12, 20, 50)
)
CONFIDENCE = Histogram(
    "antfacets_confidence",
    "Expected share of good labels in a list of topics.",
    buckets=(0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1),
)
OTHER_SHARE = Histogram(
    "antfacets_other_share",
    "Share of a window's hits that fit no topic.",
    buckets=(0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1),
)
KEY_COVER = Histogram(
    "antfacets_key_cover",
    "Share of all matches that the first ten keys of _topics.all hold.",
    buckets=(0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1),
)

BUDGET = Gauge("antfacets_budget_seconds", "The configured budget.", multiprocess_mode="livemax")
QUEUED = Gauge("antfacets_queued_hits", "Hits of the windows being worked on.", multiprocess_mode="livesum")
RELOAD_FAILED = Gauge("antfacets_reload_failed", "1 if the last reload failed.", multiprocess_mode="livemax")
IN_FLIGHT = Gauge("antfacets_windows_in_flight", "Windows that the cluster is working on.", multiprocess_mode="livesum")
BREAKER_OPEN = Gauge("antfacets_breaker_open", "Workers that hold back window queries.", multiprocess_mode="livesum")


def start(budget: float) -> None:
    """Export the budget, and zeros, so that a rate sees the first event of each kind."""
    BUDGET.set(budget)
    RELOAD_FAILED.set(0)  # the master has its own value, and the higher of the two is exported
    for counter, values in (
        (TOPICS, ("complete", "capped", "skipped", "failed")),
        (SHED, ("queue", "wait", "breaker", "cluster", "gone")),
        (SNIPPETS, ("source", "highlighter", "both")),
        (SELECTIONS, ("topic", "description", "phrase", "unresolved")),
        (CACHE, ("hit", "miss")),
        (REUSE, ("hit", "miss")),
        (PROFILE, ("served", "unserved")),
        (FACETS_SHOWN, ("_topics", "_topics.all", "topics")),
        (GIANT_TOPICS, ("_topics", "_topics.all", "topics")),
        (FACET_SELECTIONS, ("_topics", "_topics.all")),
        (WITHHELD, ("off", "share")),
        (RELOADS, ("applied", "failed")),
        (UPSTREAM_ERRORS, ("unreachable", "timeout", "cut", "signature")),
    ):
        for value in values:
            counter.labels(value)


def exposition() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
