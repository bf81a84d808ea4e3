"""The file that the setting `profile` names, and which of its parts serves a search.

A part's `serves` holds names and patterns. `learn` also marks filtered aliases there, whose callers must learn nothing
from the documents of others: `-NAME` means never for that name, and `-*` only for a search of the part's own name.
So a search that names a filtered alias, or whose pattern takes one in, gets only a part of exactly its own name.
"""

import contextlib
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from pathlib import Path
from weakref import WeakValueDictionary

from clustering import Profile
from sidecar.config.data_streams import stream_of

_REMEMBERED = 1024  # sets of names. Callers choose them, so there must be a limit
_ONLY_ITS_OWN_NAME = "-*"

_in_use: WeakValueDictionary[tuple[int, ...], "ProfileFile"] = WeakValueDictionary()


class ProfileFile:
    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.parts: Sequence[Profile] = Profile.load_all(path) if path else []
        self._serving = lru_cache(_REMEMBERED)(partial(_serving, self.parts))

    def serving(self, indices: Sequence[str]) -> Profile | None:
        """The part for a search of these indices, aliases or patterns. Of several, the first in the file."""
        return self._serving(tuple(indices))

    def __reduce__(self) -> tuple[Callable[[Path | None], "ProfileFile"], tuple[Path | None]]:
        """The master hands its workers only the path, so each keeps the parts that it has if the file is unchanged."""
        return read, (self.path,)


def read(path: Path | None) -> ProfileFile:
    """The file's parts. If this process still holds them and the file has not changed, it is not read again.

    Raises a ValueError that names the file.
    """
    version: tuple[int, ...] = ()
    with contextlib.suppress(OSError):  # reading it says what is wrong
        if path:
            status = path.stat()
            version = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    if not version:
        return ProfileFile(path)
    file = _in_use[version] = _in_use.get(version) or ProfileFile(path)
    file.path = path  # the old name may be gone
    return file


def _serving(parts: Sequence[Profile], names: tuple[str, ...]) -> Profile | None:
    wanted = ["*" if name == "_all" else name for name in names if not name.startswith("-")] or ["*"]
    left_out = [name[1:] for name in names if name.startswith("-")]
    usable = [part for part in parts if not any(fnmatchcase(part.name, one) for one in left_out)]
    if any(fnmatchcase(alias, name) for alias in _filtered_aliases(parts) for name in wanted):
        return next((part for part in usable if [part.name] == wanted and f"-{part.name}" not in part.serves), None)
    each = [_serving_one(usable, name) for name in wanted]
    return next((part for part in usable if any(part is one for one in each)), None)


def _filtered_aliases(parts: Sequence[Profile]) -> set[str]:
    marks = ((part, name) for part in parts for name in part.serves if name.startswith("-"))
    return {part.name if mark == _ONLY_ITS_OWN_NAME else mark[1:] for part, mark in marks}


def _serving_one(parts: Sequence[Profile], name: str) -> Profile | None:
    """A part that was learnt under this very name comes before one whose alias or pattern takes it in."""
    own = [part for part in parts if part.name == name]
    if "*" in name and not own:
        own = [part for part in parts if any(fnmatchcase(one, name) for one in (part.name, *part.serves))]
    return own[0] if own else Profile.pick(parts, [name, stream_of(name)])
