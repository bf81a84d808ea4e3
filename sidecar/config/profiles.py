"""The file that the setting `profile` names, and which of its parts serves a search."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from clustering import Profile
from sidecar.config.data_streams import stream_of

_REMEMBERED = 1024  # sets of names. Callers choose them, so there must be a limit


class ProfileFile:
    def __init__(self, parts: Sequence[Profile]) -> None:
        self.parts = parts
        self._found: dict[tuple[str, ...], Profile | None] = {}

    def serving(self, indices: Sequence[str]) -> Profile | None:
        """The part for a search of these indices, aliases or patterns. Of several, the first in the file."""
        names = tuple(indices)
        found = self._found = self._found if len(self._found) < _REMEMBERED else {}
        if names not in found:
            left_out = [name[1:] for name in names if name.startswith("-")]
            parts = [part for part in self.parts if not any(fnmatchcase(part.name, one) for one in left_out)]
            each = [_serving(parts, "*" if name == "_all" else name) for name in names or ("*",)]
            found[names] = next((part for part in self.parts if any(part is one for one in each)), None)
        return found[names]


def _serving(parts: Sequence[Profile], name: str) -> Profile | None:
    """A part that was learnt under this very name comes before one whose alias or pattern takes it in."""
    own = [part for part in parts if part.name == name]
    if "*" in name and not own:
        own = [part for part in parts if any(fnmatchcase(one, name) for one in (part.name, *part.serves))]
    return own[0] if own else Profile.pick(parts, [name, stream_of(name)])
