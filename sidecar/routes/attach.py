"""Puts the topics into the cluster's reply. All else in it stays byte for byte."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sidecar.facet import buckets, other_facets
from sidecar.facet.plan import Plan
from sidecar.facet.resolution import Resolution
from sidecar.monitoring import log
from sidecar.proxy.call import Call
from sidecar.search import filter_path
from sidecar.search.request import Batch
from sidecar.wire import jsonstream, jsontext


class Watch(NamedTuple):
    added: Callable[[], float]  # the seconds that the sidecar has added so far
    answered: Callable[[Resolution, jsontext.Object, bytes], None]  # gets each good search, its aggregations and reply


@dataclass(frozen=True)
class _Reply:
    """To one search. Its aggregations can be megabytes, so they are found and parsed once."""

    data: bytes

    @cached_property
    def span(self) -> jsontext.Span | None:
        return jsontext.child(self.data, "aggregations")

    @cached_property
    def aggregations(self) -> jsontext.Json:
        return jsontext.loads(self.data[self.span.start : self.span.end]) if self.span else {}


def needs_whole_reply(call: Call, batch: Batch, plans: Iterable[Plan]) -> bool:
    """Whether we must apply `filter_path` ourselves. The cluster could cut away the items or buckets that we read."""
    reads_it = batch.is_multi or any(plan.has_facets for plan in plans)
    return reads_it and call.wants_json and bool(call.params.get("filter_path"))


def attach(
    call: Call, batch: Batch, answers: Sequence[Resolution], reply: bytes, watch: Watch, *, is_elasticsearch: bool
) -> bytes:
    paths = call.params.get("filter_path", "")
    try:
        if not reply.lstrip().startswith(b"{") or not reply.rstrip().endswith(b"}"):
            raise ValueError("the reply is not a JSON object")
        if batch.is_multi:
            whole = _to_each(answers, reply, watch, pretty=call.is_pretty)
        else:
            [answer] = _beside_other_facets(answers, [one := _Reply(reply)])
            whole = _to_one(answer, one, watch, filter_path.keeping_topics(paths, "topics"), pretty=call.is_pretty)
        if not needs_whole_reply(call, batch, (answer.plan for answer in answers)):
            return whole
        paths = filter_path.keeping_topics(paths, "responses.topics" if batch.is_multi else "topics")
        filtered = filter_path.apply(jsontext.loads(whole), paths, keeps_empty=is_elasticsearch)
        return jsontext.dumps(filtered, pretty=call.is_pretty)
    except Exception as error:
        if any(answer.plan.has_facets or answer.refusal for answer in answers):
            raise
        log.failure("topics not attached", error)  # a fault of ours never costs a search
        return reply


def attach_to_stream(
    call: Call,
    batch: Batch,
    answers: Sequence[Resolution],
    chunks: Iterator[bytes],
    watch: Watch,
    *,
    is_elasticsearch: bool,
) -> bytes | Iterator[bytes]:
    """For a large reply. Its hits are passed on as they come, unless the edit needs all of it at once."""
    compares_items = batch.is_multi and any(answer.plan.all.is_aggregated for answer in answers)
    is_replaced = any(answer.refusal for answer in answers)
    if compares_items or is_replaced or needs_whole_reply(call, batch, (answer.plan for answer in answers)):
        return attach(call, batch, answers, b"".join(chunks), watch, is_elasticsearch=is_elasticsearch)
    paths = "" if batch.is_multi else filter_path.keeping_topics(call.params.get("filter_path", ""), "topics")

    def edit(number: int, reply: bytes) -> bytes:
        is_error = batch.is_multi and jsontext.first_child(reply)[0] == "error"
        if is_error or number >= len(answers) or not reply.rstrip().endswith(b"}"):
            return reply
        [answer] = _beside_other_facets([answers[number]], [one := _Reply(reply)])
        return _to_one(answer, one, watch, paths, pretty=call.is_pretty)

    if batch.is_multi or answers[0].plan.has_facets:
        return jsonstream.edit_each(chunks, edit, is_multi=batch.is_multi)
    return jsonstream.edit_the_end(chunks, lambda end: edit(0, end))


def _to_one(answer: Resolution, given: _Reply, watch: Watch, paths: str = "", *, pretty: bool) -> bytes:
    if answer.refusal:
        return jsontext.dumps(answer.refusal.envelope(), pretty=pretty)
    reply, restored = given.data, {}
    if answer.plan.has_facets and given.span:
        restored = buckets.restore(answer.plan.search.body, given.aggregations, answer.values)
        reply = jsontext.replace(reply, given.span, restored, pretty=pretty)
    watch.answered(answer, restored, given.data)
    if not (outcome := answer.in_the_key):
        return reply
    members = filter_path.apply({"topics": outcome.to_json(watch.added())}, paths)
    return jsontext.append(reply, members, pretty=pretty) if members else reply


def _to_each(answers: Sequence[Resolution], reply: bytes, watch: Watch, *, pretty: bool) -> bytes:
    key, start = jsontext.first_child(reply)
    if key != "responses":
        raise ValueError("the reply has no responses")
    parts, position = [], 0
    spans = list(jsontext.children(reply, start))
    items = [_Reply(reply[span.start : span.end]) for span in spans]
    for answer, span, item in zip(_beside_other_facets(answers, items), spans, items, strict=True):
        is_kept = jsontext.first_child(item.data)[0] == "error" and answer.is_sent
        parts += [reply[position : span.start], item.data if is_kept else _to_one(answer, item, watch, pretty=pretty)]
        position = span.end
    return b"".join((*parts, reply[position:]))


def _beside_other_facets(answers: Sequence[Resolution], replies: Sequence[_Reply]) -> Sequence[Resolution]:
    """Tell `_topics.all` the real facets' keys. A frontend may spread the facets of one page over an `_msearch`."""
    if not any(answer.plan.all.is_aggregated for answer in answers):
        return answers
    taken: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for answer, reply in zip(answers, replies, strict=True):
        search = answer.plan.search
        taken[search.indices].update(other_facets.keys(search.body, reply.aggregations))
    return [
        replace(one, all_matches=replace(one.all_matches, in_other_facets=taken[one.plan.search.indices]))
        if one.all_matches
        else one
        for one in answers
    ]
