"""One search, taken through the sidecar's own steps."""

import math
import time
from collections.abc import Iterator

import clustering
from clustering import Hit
from sidecar.commands.check import indices
from sidecar.commands.check.client import Client, ClusterReply
from sidecar.commands.check.findings import Failure, Finding, warning
from sidecar.commands.check.indices import Target
from sidecar.facet.plan import Plan, plan
from sidecar.jsontext import Object
from sidecar.outcome import Outcome, Trouble
from sidecar.search.request import Search
from sidecar.topics.fetch import Fetcher
from sidecar.topics.hits import Fetched
from sidecar.topics.own_calls import Rejected
from sidecar.topics.scheduler import Scheduler

_SLOW = 0.25  # of the budget, for the window query
_FEW_HITS = 20
_FASTER = "Read fewer or shorter fields with --fields, lower --window, or raise --budget."
_CHEAPER_HIGHLIGHTS = "Long fields highlight faster if mapped with `index_options: offsets`."


class Trial:
    def __init__(self, client: Client, target: Target) -> None:
        self._client = client
        self._target = target
        self._settings = target.settings
        self._fetcher = Fetcher(client.upstream)

    def run(self, query: str | None) -> Iterator[Finding | Outcome]:
        text = self._own_query() if query is None else query
        planned = self._plan({"multi_match": {"query": text, "fields": self._target.fields, "lenient": True}})
        self._fetch(planned)  # the first time, the cluster's caches are cold
        fetched, seconds = self._fetch(planned)
        if not fetched.ids:
            raise Failure("Query", f"“{text}” finds nothing", "Give a word that many documents hold with --query.")
        _require_text(fetched)
        yield from self._fields(fetched)
        found = f"“{text}”{' (picked; set it with --query)' if query is None else ''}: a window of {len(fetched.ids)}"
        if len(fetched.ids) < min(_FEW_HITS, self._settings.window):
            yield warning("Query", found, "Topics need more hits. Try a commoner word with --query.")
        else:
            yield Finding("Query", found)
        yield self._window_time(planned, seconds)
        yield from self._topics(planned)

    def _own_query(self) -> str:
        """Something that the documents speak of, in whatever language: the largest topic of a sample."""
        chance = {"function_score": {"random_score": {"seed": 1, "field": "_seq_no"}}}
        sample, _ = self._fetch(self._plan(chance))
        if not sample.ids:
            raise Failure("Index", f"{self._target.name} has no documents", "Index some, or give another --index.")
        _require_text(sample)
        topics = clustering.cluster(sample.texts, deadline=math.inf, model=self._settings.model).topics
        return topics[0].label if topics else max(map(_text, sample.texts), key=len)[:60]

    def _plan(self, query: Object) -> Plan:
        search = Search(tuple(self._target.name.split(",")), {"topics": "true"}, {"query": query})
        planned = plan(search, self._client.settings, may_use_field=False)
        if planned.window is None:
            raise Failure("Index", f"{self._target.name} is not the name of an index", "Give another --index.")
        return planned

    def _fetch(self, planned: Plan) -> tuple[Fetched, float]:
        """With no budget, so that a slow cluster is measured and not cut off."""
        assert planned.window
        started = time.monotonic()
        deadline = started + self._settings.upstream_timeout
        try:
            fetched = self._fetcher.fetch(
                self._client.caller, planned.window, planned.window.indices, self._settings, deadline
            )
        except Rejected as error:
            raise indices.refused(self._target.name, ClusterReply.of(error.cluster_status, error.content)) from None
        except Trouble as trouble:
            raise Failure("Window", trouble.reason, f"See to the cluster's health. {_FASTER}") from None
        return fetched, time.monotonic() - started

    def _fields(self, fetched: Fetched) -> Iterator[Finding]:
        names, types = ", ".join(fetched.fields), self._target.types
        if not types:
            cure = "Grant `indices:data/read/field_caps`, or name the fields with --fields."
            yield warning("Fields", f"{names} will be read, as this account may not see which are text", cure)
        elif unknown := [name for name in fetched.fields if name not in types]:
            yield warning("Fields", f"{names} will be read, but there is no {', '.join(unknown)}", "Correct --fields.")
        else:
            others = "" if self._settings.fields else ", or those of them that a query names"
            yield Finding("Fields", f"{names} will be read{others}")

    def _window_time(self, planned: Plan, seconds: float) -> Finding:
        assert planned.window
        text = f"each search gets one more query, which took {_ms(seconds)}"
        if seconds < _SLOW * self._settings.budget:
            return Finding("Window", text)
        started = time.monotonic()
        self._client.ask(self._target.path("_search"), {**planned.window.body, "size": self._settings.window})
        plain = time.monotonic() - started
        if plain > seconds / 2:
            return warning("Window", f"{text}; the cluster is slow even with no highlights", "See to its load.")
        cure = f"{_FASTER} {_CHEAPER_HIGHLIGHTS}"
        return warning("Window", f"highlighting is slow: {text}, and {_ms(plain)} without it", cure)

    def _topics(self, planned: Plan) -> Iterator[Finding | Outcome]:
        """The real thing, under the budget."""
        scheduler = Scheduler(self._client.settings, self._client.upstream)
        started = time.monotonic()
        [pending] = scheduler.start(self._client.caller, [planned], started)
        assert pending
        outcome = pending.outcome()
        added = f"{_ms(time.monotonic() - started)} added at most, of a budget of {_ms(self._settings.budget)}"
        if not outcome.is_usable:
            raise Failure("Time", f"a search would get no topics: {outcome.reason}", _FASTER)
        if outcome.status == "capped":
            yield warning("Time", f"{added}; the topics were capped: {outcome.reason}", _FASTER)
        else:
            yield Finding("Time", added)
        how = "set" if self._settings.language else "detected"
        yield Finding("Language", f"{', '.join(outcome.languages) or 'none'} ({how})")
        if not outcome.topics:
            yield warning("Topics", outcome.reason or "these hits form no topics", "Try another --query or --fields.")
        else:
            yield outcome


def _require_text(fetched: Fetched) -> None:
    if not any(map(_text, fetched.texts)):
        cure = "Name fields that hold text with --fields. They must be in `_source` or stored, and not nested."
        raise Failure("Fields", f"the hits have no text in {', '.join(fetched.fields)}", cure)


def _text(hit: Hit) -> str:
    return " ".join((*hit.title, *hit.snippet))


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"
