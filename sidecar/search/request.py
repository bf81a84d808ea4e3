"""The searches in a request's body, as plain values, and the way back to bytes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic.alias_generators import to_snake

from sidecar.search import retrievers
from sidecar.search.endpoints import Kind, Route
from sidecar.wire import jsontext
from sidecar.wire.jsontext import Object, listed

# What `q=` stands for: the URL parameter, and its name in a query_string query.
_Q_OPTIONS = {
    "q": "query",
    "df": "default_field",
    "default_operator": "default_operator",
    "analyzer": "analyzer",
    "analyze_wildcard": "analyze_wildcard",
    "lenient": "lenient",
}


@dataclass(frozen=True)
class Search:
    """A `_search`, a `_count` or one item of an `_msearch`."""

    indices: tuple[str, ...]
    params: Mapping[str, str]
    body: Object
    only_counts: bool = False

    def __post_init__(self) -> None:
        if not self.only_counts and "q" not in self.params:  # the cluster refuses a retriever in those
            object.__setattr__(self, "body", retrievers.as_plain_search(self.body))

    @cached_property
    def query(self) -> jsontext.Json:
        """The query that the cluster will run. `q=` beats a search's body, but not a count's."""
        if "q" not in self.params or (self.only_counts and self.body):
            return self.body.get("query")
        return {"query_string": {key: self.params[name] for name, key in _Q_OPTIONS.items() if name in self.params}}


_UNREAD = Search((), {}, {})


@dataclass(frozen=True)
class Batch:
    """A request's searches. `lines` and `positions` are an `_msearch` as it came, and where each body is in it."""

    searches: Sequence[Search]
    lines: Sequence[bytes] | None = None
    positions: Sequence[int] = ()

    @property
    def is_multi(self) -> bool:
        return self.lines is not None

    def items(self) -> list[bytes]:
        """Each search of an `_msearch`, as a request of its own."""
        lines = self.lines or ()
        return [b"%b\n%b\n" % (lines[at - 1].strip() or b"{}", lines[at]) for at in self.positions]

    def encode(self, bodies: Mapping[int, Object]) -> bytes:
        """The request's body, with the searches at the positions in `bodies` replaced."""
        if self.lines is None:
            return jsontext.dumps(bodies[0])
        lines = list(self.lines)
        for number, body in bodies.items():
            lines[self.positions[number]] = jsontext.dumps(body)
        return b"\n".join(lines)


def parse(route: Route, params: Mapping[str, str], content: bytes) -> Batch:
    """Raises TooDeep. A malformed search counts as an empty one that wants nothing: the cluster will answer it."""
    if not route.indices and params.get("index"):  # the cluster takes it in place of the path's
        route = replace(route, indices=tuple(params["index"].split(",")))
    if route.kind is not Kind.MSEARCH:
        body = _read(content) if content else {}
        return Batch([_UNREAD if body is None else Search(route.indices, params, body, route.kind is Kind.COUNT)])
    lines = content.split(b"\n")
    used = content.rstrip().count(b"\n") + 1
    # An empty line is an empty header, unless it comes first and leaves a line over.
    first = 1 if used % 2 and not lines[0] else 0
    positions = range(first + 1, used, 2)
    return Batch([_item(route, params, lines[at - 1], lines[at]) for at in positions], lines, positions)


def _item(route: Route, params: Mapping[str, str], header_line: bytes, body_line: bytes) -> Search:
    header, body = _read(header_line) if header_line.strip() else {}, _read(body_line)
    if header is None or body is None:
        return _UNREAD
    own = {to_snake(name): ",".join(map(_as_param, listed(value))) for name, value in header.items()}
    named = own.get("index") or own.get("indices")
    indices = tuple(named.split(",")) if named else route.indices
    return Search(indices, {**params, **own}, body)


def _read(data: bytes) -> Object | None:
    try:
        return jsontext.loads_request(data)
    except jsontext.TooDeep:
        raise
    except ValueError:
        return None


def _as_param(value: jsontext.Json) -> str:
    return value if isinstance(value, str) else jsontext.dumps(value).decode()
