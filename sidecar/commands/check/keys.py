"""The keys of `_topics.all` for one search, and what the cluster can tell of them."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sidecar.commands.remote.client import Client
from sidecar.commands.remote.indices import Target
from sidecar.facet.plan import Plan
from sidecar.outcome import Outcome, WindowTopics
from sidecar.topics.all_matches import positions
from sidecar.topics.resolver import Resolver
from sidecar.topics.scheduler import Scheduler

SHOWN = 10  # topics, by a frontend


@dataclass(frozen=True)
class Offer:
    outcome: Outcome
    seconds: float = 0
    matches: int = 0
    counts: Mapping[str, int] = field(default_factory=dict)  # of the keys that are shown, the largest first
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
        answer = client.ask(path, {**planned.all_matches.body, "size": 0, "aggs": {"each": {"filters": each}}})
        if "aggregations" not in answer.body:
            return Offer(replace(outcome, status="failed", reason=f"the search that counts the keys got {answer}"))
        matches, *rest = (one["doc_count"] for one in answer.body["aggregations"]["each"]["buckets"])
        held = dict(zip(asked, rest, strict=True))
        shown = sorted(offered, key=lambda key: (-held[key], key))
        counts, found = ({one: held[one] for one in some} for some in (shown, labels))
        return Offer(outcome, seconds, matches, counts, found)
