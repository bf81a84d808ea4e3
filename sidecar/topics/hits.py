"""The hits to cluster: fetched from the cluster, or given by the caller."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from clustering import Hit
from sidecar import jsontext
from sidecar.jsontext import Json
from sidecar.outcome import HitId
from sidecar.topics import fields, own_calls

_TOOK = re.compile(rb'\s*\{\s*"took"\s*:\s*\d+')


@dataclass(frozen=True)
class Fetched:
    """The reply to a window query. It is parsed only if its topics are not in the cache."""

    content: bytes
    fields: Sequence[str]
    size: int

    @property
    def digest(self) -> bytes:
        took = _TOOK.match(self.content)
        return hashlib.sha256(self.content[took.end() if took else 0 :] + jsontext.dumps(self.fields)).digest()

    @property
    def lacks_text(self) -> bool:
        return b'"highlight"' not in self.content and bool(self.ids)

    @cached_property
    def ids(self) -> list[HitId]:
        return [HitId(hit["_index"], hit["_id"]) for hit in self._hits]

    @cached_property
    def texts(self) -> list[Hit]:
        return fields.read(self._hits, self.fields)

    @property
    def gap(self) -> str | None:
        """Why hits may be missing."""
        shards = self._reply.get("_shards", {})
        if lost := shards.get("failed") or shards.get("total", 0) - shards.get("successful", 0):
            return f"the window lacks the hits of {lost} of {shards.get('total')} shards"
        return "the cluster cut the window query short" if self._reply.get("timed_out") else None

    @property
    def _hits(self) -> Json:
        return self._reply["hits"]["hits"][: self.size]

    @cached_property
    def _reply(self) -> Json:
        return own_calls.parse(self.content)


@dataclass(frozen=True)
class Given:
    ids: Sequence[HitId]
    texts: Sequence[Hit]
    gap = None

    @property
    def digest(self) -> bytes:
        return hashlib.sha256(repr((self.ids, self.texts)).encode()).digest()
