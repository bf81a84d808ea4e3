"""A list of hits, `{"query", "docs": [{"id", "title", "snippet"}]}`: a posted body, or a line of a batch."""

from collections.abc import Sequence

from clustering import Hit
from sidecar.routes.records import BadInput, Records, hit_id, some_of, texts, within_limit
from sidecar.topics.fields import is_title
from sidecar.wire.jsontext import Json, Object

FIELDS = ("title", "snippet")

_IDENTITY = ("id", "_id", "_index")


def read(body: Object, fields: Sequence[str] = FIELDS) -> Records:
    query = body.get("query")
    if not isinstance(body.get("docs"), list):
        raise BadInput('"docs" must be an array, as in {"query": "…", "docs": [{"id": "1", "title": "…"}]}')
    if not isinstance(query, str | None):
        raise BadInput('"query" must be a string: the words that were searched for')
    docs = [_document(doc, number, fields) for number, doc in enumerate(within_limit(body["docs"]), 1)]
    keys = dict.fromkeys(key for doc in docs for key in doc if key not in _IDENTITY)
    if keys and keys.keys().isdisjoint(fields):
        raise BadInput(f"no document has the key {' or '.join(fields)}; put the text there, not in {some_of(keys)}")
    titles = {name for name in fields if name in keys and is_title(name)}
    ids = [hit_id(doc.get("id", doc.get("_id")), number, doc.get("_index")) for number, doc in enumerate(docs, 1)]

    def text_of(doc: Object, *, title: bool) -> tuple[str, ...]:
        return texts(doc[name] for name in fields if name in doc and (name in titles) == title)

    return Records(ids, [Hit(text_of(doc, title=True), text_of(doc, title=False)) for doc in docs], query or "")


def _document(doc: Json, number: int, fields: Sequence[str]) -> Object:
    if isinstance(doc, str):
        return {fields[-1]: doc}
    if not isinstance(doc, dict):
        raise BadInput(f"document {number} must be an object or a string")
    return doc
