"""A seeded sample of an index's text. It takes plain searches only, each of them small, however large the index is."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import clustering
from clustering import Hit
from clustering.text import markup
from sidecar.commands.learn.retries import ClusterFault, refusals
from sidecar.commands.remote.client import Client, ClusterReply
from sidecar.commands.remote.indices import Target, refused
from sidecar.topics import fields
from sidecar.topics.calls.window_query import STATS_GROUP
from sidecar.topics.snippets.passages import start_of
from sidecar.topics.snippets.source_text import values_of
from sidecar.wire.jsontext import Object

POOL = 32_000  # documents that the cluster shuffles for a page
MOST_CHARS = 500_000_000  # to fetch. A field comes whole, so very long documents make a smaller sample

_RANGES = 256
_FIRST_PAGE, _LARGEST_PAGE = 4, 250  # documents
_PAGE_CHARS = 2_000_000
_MOST_MARKUP = 50_000  # characters of a web page in which its first words are looked for
_MOST_EXISTS = 256  # clauses. With the ranges, they must stay under the cluster's 1,024

_Key = tuple[str, str]  # a document's index and id


@dataclass(frozen=True)
class Sample:
    hits: list[Hit]  # those that have text
    total: int  # documents in the index
    fields: list[str]  # that were read


def draw(client: Client, target: Target, progress: Callable[[int, int], None]) -> Sample:
    """Returns a sample of the target. `progress` is told how many documents have been read, and how many are wanted."""
    reader = _Reader(client, target)
    total, pool = reader.pool()
    wanted = min(total, clustering.SAMPLE_HITS)
    found: dict[_Key, Hit] = {}  # by id, as a document that is updated meanwhile may come twice
    size, chars = _FIRST_PAGE, 0
    while len(found) < wanted and chars < MOST_CHARS:
        page = reader.next_page(pool, min(size, wanted - len(found)), found)
        if not page:
            break
        for hit in page:
            values = values_of(hit, "fields", reader.fields)
            chars += sum(len(value) for field in values.values() for value in field)
            found[_key(hit)] = _start(values)
        fitting_a_page = _PAGE_CHARS * len(found) // (chars + 1)
        size = max(1, min(4 * size, _LARGEST_PAGE, fitting_a_page))
        progress(len(found), wanted)
    return Sample([hit for hit in found.values() if hit.title or hit.snippet], total, reader.fields)


class _Reader:
    def __init__(self, client: Client, target: Target) -> None:
        self._client, self._target = client, target
        self.fields = _fields_to_read(target)
        self._largest = _LARGEST_PAGE
        self._has_seq_no = True
        self._after: Object = {}

    def pool(self) -> tuple[int, Object]:
        """How many documents there are, and a query for those to draw from.

        To shuffle a billion documents for every page would be slow. But a shard numbers its writes, and finds a range
        of those numbers at once. So a large index is first thinned to short ranges from all through its history.
        """
        total = self._count({"match_all": {}}, up_to=True)
        with_text: Object = {"bool": {"should": [{"exists": {"field": name}} for name in self.fields]}}
        is_worth_asking = total > clustering.SAMPLE_HITS and len(self.fields) <= _MOST_EXISTS
        if not (is_worth_asking and self._count(with_text, up_to=1)):  # `exists` sees no nested or unindexed field
            with_text = {"match_all": {}}
        writes = self._first_and_last_write() if total > POOL else None
        share, enough = POOL / max(1, total), POOL // 4
        while writes and share < 1:
            thinned = {"bool": {"filter": [with_text, _ranges(*writes, share)]}}
            if self._count(thinned, up_to=enough) >= enough:
                return total, thinned
            share *= 4  # most numbers are those of documents with no text, or that have since been written again
        return total, with_text

    def next_page(self, pool: Object, size: int, read: Iterable[_Key]) -> list[Object]:
        """Returns more hits of the pool. What the cluster refuses is asked for in a plainer way."""
        stored = [name for name in self.fields if not fields.is_object(name, self._target.types)]
        while True:
            order = self._seeded_order(pool) if self._has_seq_no else _any_order(pool, read)
            body = {**order, "size": min(size, self._largest), "track_total_hits": False}
            body |= {"_source": False, "stored_fields": stored}
            from_source = answer = self._ask(body | {"fields": self.fields})
            if _is_refused(answer):  # as by an index without `_source`, which may be one of several
                answer = self._ask(body)
            if not _is_refused(answer):
                break
            if "max_result_window" in str(answer.body) and body["size"] > 1:
                self._largest = body["size"] // 2
            elif self._has_seq_no:
                self._has_seq_no = False
            else:
                break
        hits = self._whole(answer)["hits"]["hits"]
        if hits and self._has_seq_no:
            self._after = {"search_after": hits[-1]["sort"]}
        with_source = {_key(hit): hit for hit in from_source.body.get("hits", {}).get("hits", ())}
        if answer is not from_source and not self._has_seq_no:  # the two searches drew different documents
            hits = [*with_source.values(), *(hit for hit in hits if "fields" in hit)] or hits
        return [with_source.get(_key(hit), hit) for hit in hits]

    def _seeded_order(self, pool: Object) -> Object:
        """Replicas agree on `_seq_no`, so whichever answers gives the same order."""
        query = _shuffled(pool, {"seed": 1, "field": "_seq_no"})
        return {"query": query, "sort": ["_score", "_seq_no"], **self._after}

    def _first_and_last_write(self) -> tuple[int, int] | None:
        """The lowest and highest `_seq_no`. None if some index keeps no such numbers."""
        answer = self._ask({"size": 0, "aggs": {end: {end: {"field": "_seq_no"}} for end in ("min", "max")}})
        if _is_refused(answer):
            return None
        first, last = (self._whole(answer)["aggregations"][end]["value"] for end in ("min", "max"))
        return None if first is None else (int(first), int(last))

    def _count(self, query: Object, *, up_to: int | bool) -> int:
        answer = self._ask({"size": 0, "query": query, "track_total_hits": up_to})
        return int(self._whole(answer)["hits"]["total"]["value"])

    def _ask(self, body: Object) -> ClusterReply:
        return self._client.ask(self._target.path("_search"), {**body, "stats": [STATS_GROUP]})

    def _whole(self, answer: ClusterReply) -> Object:
        name = self._target.name
        if answer.status != 200:
            raise refused(name, answer)
        if "hits" not in answer.body or refusals(answer):
            said = "".join(f": {one['reason'].get('reason')}" for one in refusals(answer)[:1])
            text = f"a search of {name} was not answered by every shard{said}"
            raise ClusterFault("Index", text, "Fix what the cluster says, or give another --index.")
        return answer.body


def _fields_to_read(target: Target) -> list[str]:
    """The setting `fields`, or else every text field, however many: a search may name any of them."""
    if target.settings.fields or not target.types:
        return target.fields
    by_source: dict[str, str] = {}  # `title` and `title.english` hold the same text
    for name in sorted(name for name in target.types if fields.is_text(name, target.types)):
        by_source.setdefault(fields.source_of(name, target.types), name)
    return sorted(by_source.values(), key=fields.rank)


def _is_refused(answer: ClusterReply) -> bool:
    """Whether the request's form is at fault, for all shards or for some."""
    return answer.status == 400 or bool(refusals(answer))


def _key(hit: Object) -> _Key:
    return hit["_index"], hit["_id"]


def _shuffled(query: Object, random_score: Object) -> Object:
    return {"function_score": {"query": query, "random_score": random_score, "boost_mode": "replace"}}


def _any_order(pool: Object, read: Iterable[_Key]) -> Object:
    """Without `_seq_no` no order can be repeated. Each page is a new draw from the documents that are not yet read."""
    by_index = defaultdict(list)
    for index, name in read:
        by_index[index].append(name)
    seen = [
        {"bool": {"filter": [{"term": {"_index": index}}, {"ids": {"values": names}}]}}
        for index, names in by_index.items()
    ]
    return {"query": _shuffled({"bool": {"filter": pool, "must_not": seen}}, {})}


def _ranges(first: int, last: int, share: float) -> Object:
    """This share of the numbers: one range, at a seeded place, in each of `_RANGES` equal stretches."""
    stretch, dice = (last + 1 - first) / _RANGES, random.Random(1)
    starts = [first + stretch * (number + dice.random() * (1 - share)) for number in range(_RANGES)]
    ranges = [{"range": {"_seq_no": {"gte": int(start), "lte": int(start + stretch * share)}}} for start in starts]
    return {"bool": {"should": ranges}}


def _start(values: Mapping[str, Sequence[str]]) -> Hit:
    """No more of a document than the library reads. Each text counts once, as `copy_to` puts it in several fields."""
    texts: dict[str, bool] = {}  # whether each is a title
    room = clustering.SAMPLE_CHARS
    for name, field in values.items():
        for value in field:
            if room <= 0:
                break
            text = start_of(markup.strip(value[:_MOST_MARKUP]) if "</" in value else value, room).strip()
            if text and text not in texts:
                texts[text] = fields.is_title(name)
                room -= len(text) + 1
    return Hit(tuple(text for text in texts if texts[text]), tuple(text for text in texts if not texts[text]))
