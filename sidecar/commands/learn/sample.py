"""A seeded sample of an index's text. It takes plain searches only, each of them small, however large the index is."""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import clustering
from clustering import Hit
from clustering.text import markup
from sidecar.commands.remote.client import Client, ClusterReply
from sidecar.commands.remote.findings import Failure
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
_PAUSES = (1, 2, 4, 8)  # seconds, after the cluster has said that it is busy


class Unwell(Failure):
    """The fault is the cluster's, and may pass. A profile that is learnt now would be worse than the old one."""


@dataclass(frozen=True)
class Sample:
    hits: list[Hit]  # those that have text
    total: int  # documents in the index


def draw(client: Client, target: Target, progress: Callable[[int, int], None]) -> Sample:
    """`progress` is told how many documents have been read, and how many are wanted."""
    reader = _Reader(client, target)
    total, pool = reader.pool()
    wanted = min(total, clustering.SAMPLE_HITS)
    found: dict[tuple[str, str], Hit] = {}  # by id, as a document that is updated meanwhile may come twice
    after: Object = {}
    size, chars = _FIRST_PAGE, 0
    while len(found) < wanted and chars < MOST_CHARS:
        page = reader.page(pool, min(size, wanted - len(found)), after)
        if not page:
            break
        for hit in page:
            values = values_of(hit, "fields", target.fields)
            chars += sum(len(value) for field in values.values() for value in field)
            found[hit["_index"], hit["_id"]] = _start(values)
        after = {"search_after": page[-1]["sort"]}
        size = max(1, min(4 * size, _LARGEST_PAGE, _PAGE_CHARS * len(found) // (chars + 1)))
        progress(len(found), wanted)
    return Sample([hit for hit in found.values() if hit.title or hit.snippet], total)


class _Reader:
    def __init__(self, client: Client, target: Target) -> None:
        self._client, self._target = client, target
        self._names = target.fields
        self._largest = _LARGEST_PAGE
        self._from_source = True

    def pool(self) -> tuple[int, Object]:
        """How many documents there are, and a query for those to draw from.

        To shuffle a billion documents for every page would be slow. But a shard numbers its writes, and finds a range
        of those numbers at once. So a large index is first thinned to short ranges from all through its history.
        """
        total = self._count({"match_all": {}}, up_to=True)
        with_text: Object = {"bool": {"should": [{"exists": {"field": name}} for name in self._names]}}
        if not self._count(with_text, up_to=1):  # `exists` sees no field that is nested, or not indexed
            with_text = {"match_all": {}}
        if total <= POOL:
            return total, with_text
        ends = {end: {end: {"field": "_seq_no"}} for end in ("min", "max")}
        found = self._search({"size": 0, "aggs": ends})["aggregations"]
        share, enough = POOL / total, POOL // 4
        while share < 1:
            ranges = _ranges(int(found["min"]["value"]), int(found["max"]["value"]), share)
            thinned = {"bool": {"filter": [with_text, ranges]}}
            if self._count(thinned, up_to=enough) >= enough:
                return total, thinned
            share *= 4  # most numbers are those of documents with no text, or that have since been written again
        return total, with_text

    def page(self, pool: Object, size: int, after: Object) -> list[Object]:
        # Replicas agree on `_seq_no`, so whichever answers gives the same order.
        shuffled = {"random_score": {"seed": 1, "field": "_seq_no"}, "boost_mode": "replace"}
        query = {"function_score": {"query": pool, **shuffled}}
        body = {"query": query, "sort": ["_score", "_seq_no"], "track_total_hits": False, "_source": False, **after}
        body["stored_fields"] = [name for name in self._names if not fields.is_object(name, self._target.types)]
        while True:
            asked: Object = {"size": min(size, self._largest), **({"fields": self._names} if self._from_source else {})}
            answer = self._ask(body | asked)
            # Of several indices, only some may have refused.
            refusal = str(answer.body.get("error") or answer.body.get("_shards", {}).get("failures"))
            if "Result window is too large" in refusal and asked["size"] > 1:
                self._largest = asked["size"] // 2
            elif "_source is disabled" in refusal and self._from_source:
                self._from_source = False
            else:
                return list(self._whole(answer)["hits"]["hits"])

    def _count(self, query: Object, *, up_to: int | bool) -> int:
        return int(self._search({"size": 0, "query": query, "track_total_hits": up_to})["hits"]["total"]["value"])

    def _search(self, body: Object) -> Object:
        return self._whole(self._ask(body))

    def _ask(self, body: Object) -> ClusterReply:
        for pause in (*_PAUSES, None):
            answer = self._client.ask(self._target.path("_search"), {**body, "stats": [STATS_GROUP]})
            if answer.status != 429 or pause is None:
                break
            time.sleep(pause)
        return answer

    def _whole(self, answer: ClusterReply) -> Object:
        name, shards = self._target.name, answer.body.get("_shards", {})
        if 400 <= answer.status < 500 and answer.status != 429:
            raise refused(name, answer)
        if answer.status != 200 or "hits" not in answer.body:
            fault = f"got {answer}"
        elif answer.body.get("timed_out") or shards.get("successful") != shards.get("total"):
            fault = "was not answered by every shard"
        else:
            return answer.body
        raise Unwell("Index", f"a search of {name} {fault}", "See to the cluster's health, and learn again.")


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
