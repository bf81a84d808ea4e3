"""Which names to learn, and which other names each of them stands for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from sidecar.commands.remote.client import Client, ClusterReply
from sidecar.commands.remote.findings import Failure
from sidecar.facet.plan import is_hidden
from sidecar.wire.jsontext import Object


@dataclass(frozen=True)
class PassedOver:
    name: str
    why: str


def everything(client: Client) -> Iterator[str | PassedOver]:
    """Each index and data stream, by a name under which it gets topics."""
    settings = client.settings
    # A frontend searches the names in the setting `indices`, and they may have their own fields and language.
    listed = [name for name in settings.indices if "*" not in name]
    yield from listed
    answer = _resolve(client, "*")
    if answer.status != 200:
        if listed and len(listed) == len(settings.indices):
            return
        raise Failure("Index", f"the indices could not be listed: {answer}", "Name each one with --index.")
    members = {alias["name"]: alias["indices"] for alias in answer.body.get("aliases", ())}
    for entry in sorted(_searchable(answer.body), key=lambda entry: entry["name"]):
        name, aliases = entry["name"], sorted(entry.get("aliases", ()))
        if name in listed or any(members.get(alias) == [name] for alias in aliases if alias in listed):
            continue
        if is_hidden((name,)):
            yield PassedOver(name, "an index whose name begins with a dot gets no topics unasked")
        elif "closed" in entry.get("attributes", ()):
            yield PassedOver(name, "it is closed")
        else:
            with_topics = (one for one in (name, *aliases) if settings.for_indices([one]))
            yield next(with_topics, PassedOver(name, "it is outside the setting `indices`"))


def behind(client: Client, name: str) -> list[str] | None:
    """The indices, aliases and data streams that a name leads to now. None if the account may not see them."""
    answer = _resolve(client, name)
    if answer.status != 200:
        return None
    names = _names(answer.body)
    # An index may have other aliases than the one by which it was found.
    for alias in answer.body.get("aliases", ()):
        for some in _batches(alias["indices"]):
            names |= _names(_resolve(client, ",".join(some)).body)
    patterns = {one for one in name.split(",") if not one.startswith("-")}
    return sorted((names | patterns) - {name})


def _resolve(client: Client, name: str) -> ClusterReply:
    """Amazon's Serverless has this route too, and the right to read an index is enough for it."""
    states = {"expand_wildcards": "open,closed"} if name == "*" else {}
    return client.ask(f"/_resolve/index/{quote(name, safe=',*', errors='replace')}", **states)


def _searchable(resolved: Object) -> list[Object]:
    """A data stream is learnt as one, and not by the indices that it is kept in."""
    indices = [entry for entry in resolved.get("indices", ()) if "data_stream" not in entry]
    return [*indices, *resolved.get("data_streams", ())]


def _names(resolved: Object) -> set[str]:
    entries = [entry for kind in ("indices", "aliases", "data_streams") for entry in resolved.get(kind, ())]
    return {
        name
        for entry in entries
        for name in (
            entry["name"],
            *entry.get("aliases", ()),
            *entry.get("indices", ()),
            *entry.get("backing_indices", ()),
        )
    }


def _batches(names: Sequence[str]) -> Iterator[Sequence[str]]:
    """The cluster takes a request line of 4 kB, and a name may have 255 bytes."""
    return (names[start : start + 12] for start in range(0, len(names), 12))
