"""All that a selection on `_topics.all` needs to know. It takes a lookup at most, and is never shed."""

from dataclasses import dataclass

from sidecar.config.settings import Settings
from sidecar.facet.queries import FieldGroup, Phrases
from sidecar.outcome import OutsideIndices, TopicsError
from sidecar.proxy.call import Call
from sidecar.search.window import Window
from sidecar.topics import fields
from sidecar.topics.all_matches import searched_fields
from sidecar.topics.calls.lookups import Lookups, MappingsRefused
from sidecar.topics.calls.own_calls import Rejected
from sidecar.wire import jsontext


@dataclass(frozen=True)
class Scope:
    indices: tuple[str, ...]
    settings: Settings  # for these indices and this request
    phrases: Phrases
    queried: tuple[str, ...] = ()  # the fields that the search's own query names

    @property
    def key(self) -> bytes:
        """A window's key does not imply this: under `global` it lacks the search's query, which names the fields."""
        return jsontext.dumps([self.phrases.groups, self.queried])


def look_up(lookups: Lookups, call: Call, window: Window, general: Settings, deadline: float) -> Scope:
    """Raises TopicsError if the fields cannot be known.

    A wrong guess would match no document, so `must_not` on it would match all of them.
    """
    try:
        indices = lookups.indices(call, window, deadline)
        if scoped := general.for_indices(indices):
            settings = window.options.over(scoped)
            groups = _field_groups(lookups, call, window, indices, settings, deadline)
            return Scope(indices, settings, Phrases(groups, settings.vocabulary), window.text.fields)
    except MappingsRefused:
        raise
    except Rejected as error:
        reason = f"the fields to search are unknown: their lookup got {error.cluster_status}"
        raise TopicsError("failed", reason, error.unresolved) from None
    except TopicsError:
        raise TopicsError("failed", "the fields to search are unknown: their lookup got no answer") from None
    raise OutsideIndices


def _field_groups(
    lookups: Lookups, call: Call, window: Window, indices: tuple[str, ...], settings: Settings, deadline: float
) -> list[FieldGroup]:
    configured = [name.partition("^")[0] for name in settings.fields]
    if searched_fields.need_no_mapping(configured):
        return searched_fields.grouped(searched_fields.choose({}, configured, ()), {})
    try:
        mappings = lookups.mappings(call, window, indices, deadline)
    except MappingsRefused:
        # `title.english` may be a nested field, for all that its name says. It is not if a plain query finds it.
        def is_plain(name: str) -> bool:
            if searched_fields.need_no_mapping([name]):
                return True
            is_one_field = searched_fields.need_no_mapping(name.split("."))
            return is_one_field and lookups.finds(call, window, indices, {"exists": {"field": name}}, deadline)

        if not (configured and all(map(is_plain, configured))):
            raise
        return searched_fields.grouped(searched_fields.choose({}, configured, ()), {})
    # A field that is searched by meaning cannot match a phrase, though Elasticsearch 8.18 and later call it `text`.
    by_meaning = {name for clause in window.text.clauses if clause.query is None for name in clause.fields}
    types = {name: kinds for name, kinds in mappings.types.items() if name not in by_meaning}
    names = searched_fields.choose(types, configured, fields.named_for_keys(window.text, types))
    return searched_fields.grouped(names, mappings.nested)
