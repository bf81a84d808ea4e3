"""Which names to learn, and which other names each of them stands for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from sidecar.commands.learn import series
from sidecar.commands.learn.retries import ClusterFault
from sidecar.commands.learn.series import Series
from sidecar.commands.remote.client import Client, ClusterReply, Unreachable
from sidecar.commands.remote.findings import Failure
from sidecar.facet.plan import is_hidden
from sidecar.routes.records import some_of
from sidecar.wire.jsontext import Object

_NO_OTHER_NAME = "-*"  # in a part's `serves`, as `-NAME` there means "never this name"
_MAY_BE_FILTERED = "is a filtered alias, or one whose definition this account may not read"


@dataclass(frozen=True)
class PassedOver:
    name: str
    why: str


@dataclass(frozen=True)
class Served:
    names: Sequence[str]  # for `Profile.serves`
    remark: str | None = None


def everything(client: Client) -> Iterator[str | Series | PassedOver]:
    """Each index, series of indices and data stream, by a name under which it gets topics."""
    settings = client.settings
    # A frontend searches the names in the setting `indices`, and they may have their own fields and language.
    listed = [name for name in settings.indices if "*" not in name]
    answer = _resolve(client, "*")
    if answer.status != 200:
        if listed and len(listed) == len(settings.indices):
            yield from listed
            return
        raise Failure("Index", f"the indices could not be listed: {answer}", "Name each one with --index.")
    members = {alias["name"]: alias["indices"] for alias in answer.body.get("aliases", ())}
    unfiltered = _unfiltered(client, [alias for alias in members if settings.indices and settings.for_indices([alias])])
    through_aliases: list[str] = []
    by_series: dict[tuple[str, str], list[str]] = defaultdict(list)
    for entry in sorted(_searchable(answer.body), key=lambda entry: entry["name"]):
        name, aliases = entry["name"], sorted(entry.get("aliases", ()))
        if name in listed or any(members[alias] == [name] for alias in unfiltered.intersection(aliases, listed)):
            continue
        if is_hidden((name,)):
            yield PassedOver(name, "an index whose name begins with a dot gets no topics unasked")
        elif "closed" in entry.get("attributes", ()):
            yield PassedOver(name, "it is closed")
        elif settings.for_indices([name]):
            by_series[series.name_of(name), settings.pattern_of([name])].append(name)
        elif with_topics := [alias for alias in aliases if settings.for_indices([alias])]:
            through_aliases += [alias for alias in with_topics if alias in unfiltered][:1]
            through_aliases += [alias for alias in with_topics if alias not in unfiltered]  # each needs its own part
        else:
            yield PassedOver(name, "it is outside the setting `indices`")
    yield from dict.fromkeys(listed + through_aliases)
    for (name, _), indices in by_series.items():
        yield Series(name, indices) if len(indices) > 1 else indices[0]


def served_by(client: Client, learnt: str | Series) -> Served:
    """The other names that a part is for: the indices, aliases and data streams that its name leads to now.

    A filtered alias shows a tenant its own documents. A part that was learnt from more would tell the tenant which of
    its words the others use. So a filtered alias shares no part with another name, in either direction.
    """
    if isinstance(learnt, Series):
        name, patterns, found = learnt.name, [learnt.pattern], _resolve_all(client, learnt.indices)
    else:
        name, patterns = learnt, [one for one in learnt.split(",") if not one.startswith("-")]
        answer = _resolve(client, name)
        found = answer.body if answer.status == 200 else None
    if found is None:
        remark = f"This account may not see the aliases and indices behind {name}, so only that name will be served"
        return Served([_NO_OTHER_NAME], remark)
    # An index may have other aliases than the one by which it was found.
    behind_aliases = _resolve_all(client, [index for alias in found.get("aliases", ()) for index in alias["indices"]])
    aliases = _aliases(found) | _aliases(behind_aliases or {})
    filtered = aliases - _unfiltered(client, sorted(aliases))
    reached = {entry["name"] for kind in ("indices", "data_streams") for entry in found.get(kind, ())}
    for alias in found.get("aliases", ()):
        if alias["name"] in filtered and not reached.issuperset(alias["indices"]):
            return Served([_NO_OTHER_NAME], f"{alias['name']} {_MAY_BE_FILTERED}, so only {name} will be served")
    names = (_names(found) | _names(behind_aliases or {}) | set(patterns)) - filtered - {name}
    remark = f"Not for {some_of(sorted(filtered))}: each {_MAY_BE_FILTERED}. Give it its own --index"
    return Served([*names, *(f"-{alias}" for alias in filtered)], remark if filtered else None)


def _unfiltered(client: Client, aliases: Sequence[str]) -> set[str]:
    """Those aliases that are seen to show all documents of their indices. A `search_routing` hides some as well."""
    seen, narrowed = set(), set()
    for some in _batches(aliases):
        try:
            answer = client.ask(f"/_alias/{_quoted(','.join(some))}")
        except (Unreachable, ClusterFault):
            raise
        except Failure:  # Amazon's Serverless refused
            continue
        for index in answer.body.values() if answer.status == 200 else ():
            for alias, definition in index.get("aliases", {}).items():
                seen.add(alias)
                if "filter" in definition or "search_routing" in definition:
                    narrowed.add(alias)
    return seen - narrowed


def _resolve(client: Client, name: str) -> ClusterReply:
    """The right to read an index is enough for this route. Amazon's Serverless asks for `aoss:DescribeIndex`."""
    states = {"expand_wildcards": "open,closed"} if name == "*" else {}
    return client.ask(f"/_resolve/index/{_quoted(name)}", **states)


def _resolve_all(client: Client, names: Iterable[str]) -> Object | None:
    """The answers for any number of names, as one. None if the account may not see some of them."""
    joined: Object = defaultdict(list)
    for some in _batches(sorted(set(names))):
        answer = _resolve(client, ",".join(some))
        if answer.status != 200:
            return None
        for kind, entries in answer.body.items():
            joined[kind] += entries
    return joined


def _searchable(resolved: Object) -> list[Object]:
    """A data stream is learnt as one, and not by the indices that it is kept in."""
    indices = [entry for entry in resolved.get("indices", ()) if "data_stream" not in entry]
    return [*indices, *resolved.get("data_streams", ())]


def _aliases(resolved: Object) -> set[str]:
    of_indices = {alias for index in resolved.get("indices", ()) for alias in index.get("aliases", ())}
    return of_indices | {alias["name"] for alias in resolved.get("aliases", ())}


def _names(resolved: Object) -> set[str]:
    names = set()
    for kind in ("indices", "aliases", "data_streams"):
        for entry in resolved.get(kind, ()):
            names.add(entry["name"])
            names.update(*(entry.get(related, ()) for related in ("aliases", "indices", "backing_indices")))
    return names


def _quoted(name: str) -> str:
    return quote(name, safe=",*", errors="replace")


def _batches(names: Sequence[str]) -> Iterator[Sequence[str]]:
    """The cluster takes a request line of 4 kB, and a name may have 255 bytes."""
    return (names[start : start + 12] for start in range(0, len(names), 12))
