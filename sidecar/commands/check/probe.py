"""Searches of one index, taken through the sidecar's own steps."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from clustering import Hit
from sidecar.commands.check import body_file, field_kinds
from sidecar.commands.check.field_kinds import Kinds
from sidecar.commands.check.keys import Keys, Offer
from sidecar.commands.check.meter import Cost, Meter
from sidecar.commands.remote import indices
from sidecar.commands.remote.client import Client, ClusterReply
from sidecar.commands.remote.findings import Failure
from sidecar.commands.remote.indices import Target
from sidecar.config.settings import Settings
from sidecar.facet.plan import Plan, plan
from sidecar.outcome import Outcome, TopicsError
from sidecar.search.request import Search
from sidecar.search.selection import ALL_FIELD, FIELD
from sidecar.topics import fields
from sidecar.topics.calls.own_calls import Rejected
from sidecar.topics.clusterer import Clusterer
from sidecar.topics.hits import Fetched
from sidecar.topics.snippets.fetch import Fetcher
from sidecar.wire.jsontext import Object

FASTER = "Read fewer or shorter fields with --fields, lower --window, or raise --budget."

_AT_RANDOM = {"query": {"function_score": {"random_score": {"seed": 1, "field": "_seq_no"}}}}
_SAMPLE = 100


@dataclass(frozen=True)
class Tried:
    """One search, with no budget to cut it off."""

    query: str
    outcome: Outcome
    texts: Sequence[Hit] = ()
    odd_texts: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by field with no prose, each hit's text
    seconds: float = 0  # of the window query and the clustering
    cost: Cost = field(default_factory=Cost)  # of the window query
    own_ms: int = 0  # what the cluster takes for the search itself
    offer: Offer | None = None  # of `_topics.all`; `outcome` is that of `_topics`

    @property
    def labels(self) -> dict[str, list[str]]:
        keys = {ALL_FIELD: list(self.offer.counts)} if self.offer else {}
        return {FIELD: [topic.label for topic in self.outcome.top.topics], **keys}


class Probe:
    def __init__(self, client: Client, target: Target, body: Object | None) -> None:
        self.client = client
        self.target = target
        self.settings = target.settings
        self._body = body or {
            "query": {"multi_match": {"query": "{{query}}", "fields": target.fields, "lenient": True}}
        }
        self._keys = Keys(client, target)
        self._meter = Meter(client.settings)
        self._fetcher = Fetcher(self._meter)

    def body(self, text: str) -> Object:
        """The frontend's search for these words."""
        return dict(body_file.filled(self._body, text))

    def plan(self, text: str) -> Plan:
        return self._plan(self.body(text) | {"aggs": {"keys": {"terms": {"field": ALL_FIELD}}}})

    @cached_property
    def read(self) -> list[str]:
        """The fields that the searches name, or that the settings do."""
        window = self.plan("words").window
        return fields.choose(self.target.types, self.settings.fields, window.text.fields if window else ())

    def fetch(self, planned: Plan, settings: Settings | None = None) -> Fetched:
        """With no budget, so that a slow cluster is measured and not cut off."""
        assert planned.window
        deadline = time.monotonic() + self.settings.upstream_timeout
        try:
            return self._fetcher.fetch(
                self.client.caller, planned.window, planned.window.indices, settings or self.settings, deadline
            )
        except Rejected as error:
            raise indices.refused(self.target.name, ClusterReply.of(error.cluster_status, error.content)) from None
        except TopicsError as error:
            raise Failure("Window", error.reason, f"See to the cluster's health. {FASTER}") from None

    def fetch_with_cost(self, planned: Plan) -> tuple[Fetched, Cost]:
        self._meter.take()
        return self.fetch(planned), self._meter.take()

    def cluster(self, fetched: Fetched, query: str) -> Outcome:
        far_off = time.monotonic() + 3600
        return Clusterer(0).cluster(fetched, query, self.settings, far_off)

    def search(self, text: str) -> Tried:
        planned = self.plan(text)
        assert planned.window
        plain = self.client.ask(self.target.path("_search"), {**planned.window.body, "_source": True}).body
        started = time.monotonic()
        fetched, cost = self.fetch_with_cost(planned)
        outcome = self.cluster(fetched, fetched.words)
        seconds = time.monotonic() - started
        odd = [name for name in self.kinds.odd if name in fetched.fields]
        odd_texts = {name: self._texts_in(name, planned, fetched) for name in odd}
        offer = self._keys.offer(planned, outcome.top) if fetched.ids else None
        return Tried(text, outcome, fetched.texts, odd_texts, seconds, cost, plain.get("took", 0), offer)

    @cached_property
    def sample(self) -> Fetched:
        """Documents picked at random."""
        sample = self.fetch(self._plan(_AT_RANDOM))
        if not sample.ids:
            raise Failure("Index", f"{self.target.name} has no documents", "Index some, or give another --index.")
        require_text(sample)
        return sample

    @cached_property
    def kinds(self) -> Kinds:
        """What the fields hold: those that are read, and those that could be."""
        others = fields.choose(self.target.types, (), ["*"])
        values = {}
        for name in dict.fromkeys([*self.target.fields, *others]):
            if name in self.target.types:
                only = self.settings.model_copy(update={"fields": (name,), "window": _SAMPLE})
                values[name] = [text_of(hit) for hit in self.fetch(self._plan(_AT_RANDOM), only).texts]
        return field_kinds.sort_out(values)

    def _texts_in(self, name: str, planned: Plan, window: Fetched) -> list[str]:
        alone = self.fetch(planned, self.settings.model_copy(update={"fields": (name,)}))
        by_id = dict(zip(alone.ids, map(text_of, alone.texts), strict=True))
        return [by_id.get(one, "") for one in window.ids]

    def _plan(self, body: Object) -> Plan:
        search = Search(tuple(self.target.name.split(",")), {"topics": "true"}, body)
        planned = plan(search, self.client.settings)
        if planned.refusal:
            raise Failure("Query", planned.refusal.reason, "Correct the file of --body.")
        if planned.window is None:
            raise Failure("Index", f"{self.target.name} is not the name of an index", "Give another --index.")
        return planned


def text_of(hit: Hit) -> str:
    return "\n".join(part if isinstance(part, str) else "\n".join(part) for part in (hit.title, hit.snippet) if part)


def require_text(fetched: Fetched) -> None:
    if not any(map(text_of, fetched.texts)):
        cure = "Name fields that hold text with --fields. They must be in `_source` or stored."
        raise Failure("Fields", f"the hits have no text in {', '.join(fetched.fields)}", cure)
