"""The keys of `_topics.all` for one search, and what the cluster can tell of them."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sidecar.commands.remote.client import Client
from sidecar.commands.remote.indices import Target
from sidecar.facet.plan import Plan
from sidecar.facet.queries import for_hits
from sidecar.outcome import Outcome, WindowTopics
from sidecar.search import scoring
from sidecar.topics.all_matches import positions
from sidecar.topics.resolver import Resolver
from sidecar.topics.scheduler import Scheduler

SHOWN = 10  # topics, by a frontend

_BEST = 20  # hits, which show what a search is about
_LIFT = 2  # a key is about the search if they hold it this many times as often as the other matches do


@dataclass(frozen=True)
class Offer:
    outcome: Outcome
    seconds: float = 0
    matches: int = 0
    counts: Mapping[str, int] = field(default_factory=dict)  # of the keys that are shown, the largest first
    stray: Sequence[str] = ()  # those that are not about the search
    found: Mapping[str, int] = field(default_factory=dict)  # the matches that the index finds for labels of `_topics`


class Keys:
    def __init__(self, client: Client, target: Target) -> None:
        self._client, self._target = client, target
        settings = client.settings.model_copy(update={"reuse": 0, "cache": 0})
        self._resolver = Resolver(settings, Scheduler(settings, client.upstream))

    def offer(self, planned: Plan, top: WindowTopics) -> Offer:
        """`top` is the same search's `_topics`."""
        assert planned.all_matches
        client, path, started = self._client, self._target.path("_search"), time.monotonic()
        later = started + client.settings.upstream_timeout  # a budget that begins then cuts nothing off
        values = self._resolver.start(client.caller, [replace(planned, window=None)], later)[0]().all_matches
        assert values
        outcome, seconds = values.outcome, time.monotonic() - started
        if not values.phrases:
            return Offer(outcome)
        labels = positions.cheap((topic.label for topic in top.topics[:SHOWN]), self._target.types, values.phrases)
        offered = outcome.keys.offered[:SHOWN]  # a facet takes the best keys, not the largest
        asked = [*offered, *labels]
        each = {"filters": [{"match_all": {}}, *(values.phrases.for_keys([one]) for one in asked)]}
        search, best = {**planned.all_matches.body, "size": 0}, {"best": {"filter": for_hits(top.hits[:_BEST])}}
        answer = client.ask(path, {**search, "aggs": {"each": {"filters": each, "aggs": best}}})
        if "aggregations" not in answer.body:
            return Offer(replace(outcome, status="failed", reason=f"the search that counts the keys got {answer}"))
        matches, *rest = (
            (one["doc_count"], one["best"]["doc_count"]) for one in answer.body["aggregations"]["each"]["buckets"]
        )
        held = dict(zip(asked, rest, strict=True))
        size, shown = matches[0], sorted(offered, key=lambda key: (-held[key][0], key))
        # Only a search with many weak matches, as a question has, can get keys that are about something else.
        is_noisy = scoring.is_loose(planned.all_matches.text) and size > 10 * _BEST
        stray = [key for key in shown if is_noisy and held[key][1] < max(2, _LIFT * _BEST * held[key][0] / size)]
        counts, found = ({one: held[one][0] for one in some} for some in (shown, labels))
        return Offer(outcome, seconds, size, counts, stray, found)
