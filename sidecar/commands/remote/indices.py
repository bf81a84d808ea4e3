"""Which index to try, and whether it has text to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from sidecar.commands.remote.client import Client, ClusterReply
from sidecar.commands.remote.findings import Failure
from sidecar.config.settings import Settings
from sidecar.facet.plan import is_hidden
from sidecar.routes.records import some_of
from sidecar.topics import fields
from sidecar.topics.calls import lookups

_INDICES_TRIED = 20
_COUNTED_PER_SHARD = 10_000  # enough to rank indices, and cheap on any cluster


@dataclass(frozen=True)
class Target:
    name: str
    settings: Settings  # as they are for this index
    types: fields.Types  # empty if the account may not read mappings
    why_no_types: str | None = None  # the reason for that, and its cure

    @property
    def fields(self) -> list[str]:
        return fields.choose(self.types, self.settings.fields, ["*"])

    def require_known_fields(self) -> None:
        """Raises Failure if the fields can be found neither in the mappings nor in the settings."""
        if self.why_no_types and any("*" in name for name in self.fields):
            text = f"the fields of {self.name} are unknown: {self.why_no_types}"
            raise Failure("Access", text, "The flag for that setting is --fields, as in `--fields title,body`.")

    def path(self, endpoint: str) -> str:
        return _path(self.name, endpoint)


def named(client: Client, name: str) -> Target:
    settings = client.settings.for_indices(name.split(","))
    if settings is None:
        raise Failure("Index", f"{name} is outside the setting `indices`", "Add it there, or give another --index.")
    answer = client.ask(_path(name, "_field_caps"), fields="*", allow_no_indices="false")
    if answer.status == 404:
        others = _searchable(client)[1]
        cure = f"Give another --index, such as {some_of(others)}." if others else "Create it, or give another --index."
        raise Failure("Index", f"there is no index or alias {name}", cure)
    types = {key: frozenset(kinds) for key, kinds in answer.body.get("fields", {}).items()}
    why_no_types = _why_refused(answer)  # an account may search and yet not read mappings
    if answer.status != 200 and not why_no_types:
        raise refused(name, answer)
    target = Target(name, settings, types, why_no_types)
    if not target.fields:
        if settings.fields:
            raise Failure("Fields", f"no text field of {name} matches {some_of(settings.fields)}", "Correct --fields.")
        cure = "Map a field as `text`, or name keyword fields that hold words with --fields."
        raise Failure("Fields", f"{name} has no text fields", cure)
    return target


def pick(client: Client) -> Target:
    """The largest index that will get topics and has text. An alias in the setting `indices` comes first."""
    configured = [pattern for pattern in client.settings.indices if "*" not in pattern]
    answer, found = _searchable(client)
    names = [*configured, *(name for name in found if client.settings.for_indices([name]))]
    if not names:
        text = "no index has documents" if answer.status == 200 else f"the search for indices got {answer}"
        raise Failure("Index", text, "Name one with --index, or index some documents.")
    failures = []
    for name in names[:_INDICES_TRIED]:
        try:
            return named(client, name)
        except Failure as failure:
            failures.append(failure)
    raise failures[0]


def refused(name: str, answer: ClusterReply) -> Failure:
    if answer.status == 403:
        cure = "Give the account the `read` permission on it, or use the account that your frontend uses."
        return Failure("Access", f"this account may not search {name}: {answer}", cure)
    return Failure("Index", f"a search of {name} got {answer}", "Fix what the cluster says, or give another --index.")


def _why_refused(field_caps: ClusterReply) -> str | None:
    """The reason and its cure, if the cluster's security has kept the mappings of an index that exists from us."""
    if field_caps.status == 200:
        return None if field_caps.body.get("fields") else lookups.LACKS_PERMISSION
    error = field_caps.body.get("error")
    return lookups.why_refused(field_caps.status, error.get("type") if isinstance(error, dict) else None)


def _searchable(client: Client) -> tuple[ClusterReply, Sequence[str]]:
    """Largest first. A search needs no right to list indices."""
    by_index = {"indices": {"terms": {"field": "_index", "size": 1000}}}
    body = {"size": 0, "terminate_after": _COUNTED_PER_SHARD, "aggs": by_index}
    answer = client.ask(_path(",".join(client.settings.indices) or "*", "_search"), body, ignore_unavailable="true")
    buckets = answer.body.get("aggregations", {}).get("indices", {}).get("buckets", ())
    return answer, [bucket["key"] for bucket in buckets if not is_hidden((bucket["key"],))]


def _path(name: str, endpoint: str) -> str:
    return f"/{quote(name, safe=',*', errors='replace')}/{endpoint}"
