"""`Profile`: what was learnt of one index. It is plain data, and loads the heavy modules only when it is used."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Self

from clustering.profile import file
from clustering.profile.file import Learnt, Part

if TYPE_CHECKING:
    from clustering.profile.table import Table

Path = str | PathLike[str]


@dataclass(frozen=True, eq=False)
class Profile:
    """One part of a profile's file. `clustering.learn` makes one."""

    packed: bytes = field(repr=False)  # its `Learnt`, about as large as on disk
    name: str = ""
    serves: tuple[str, ...] = ()  # the other names and patterns that it is for

    @property
    def learnt(self) -> Learnt:
        return file.unpack(self.packed)

    @cached_property
    def documents(self) -> int:
        """How many it was learnt from."""
        return self.learnt["documents"]

    @cached_property
    def digest(self) -> bytes:
        """Equal for profiles that give the same topics."""
        return hashlib.sha256(self.packed).digest()

    @cached_property
    def table(self) -> "Table":
        from clustering.profile.table import Table

        return Table(self.learnt)

    def __reduce__(self) -> tuple[type[Self], tuple[bytes, str, tuple[str, ...]]]:
        """A copy for another process leaves the table behind, whose hashes hold only in this one."""
        return type(self), (self.packed, self.name, self.serves)

    def named(self, name: str, serves: Iterable[str] = ()) -> Self:
        return replace(self, name=name, serves=tuple(sorted(set(serves) - {name})))

    def dullest(self, count: int) -> list[str]:
        """Of the frequent words, those that say least."""
        return self.table.frequent_words()[:count]

    def most_telling(self, count: int) -> list[str]:
        return self.table.frequent_words()[::-1][:count]

    def is_dull(self, label: str, query: str = "", language: str | None = None) -> bool:
        """Whether a label says little in this index, once the query's words are set aside."""
        return self.table.is_dull(label, query, language)

    def save(self, path: Path) -> None:
        self.save_all([self], path)

    @staticmethod
    def save_all(parts: Iterable["Profile"], path: Path) -> None:
        """The file appears only when it is complete. Only its owner and group can read it."""
        file.write([Part(one.name, one.serves, one.packed) for one in parts], path)

    @classmethod
    def load(cls, path: Path, name: str | None = None) -> Self:
        """The part that serves a name, or else the file's first. Raises a ValueError that names the file."""
        parts = cls.load_all(path)
        if part := parts[0] if name is None else cls.pick(parts, [name]):
            return part
        raise ValueError(f"{path}: no part serves {name!r}; it has {', '.join(repr(one.name) for one in parts)}")

    @classmethod
    def load_all(cls, path: Path) -> list[Self]:
        return [cls(one.packed, one.name, one.serves) for one in file.read(path)]

    @classmethod
    def pick(cls, parts: Sequence[Self], names: Sequence[str]) -> Self | None:
        """The first part that serves one of the names."""
        for part in parts:
            if any(fnmatchcase(name, own) for name in names for own in (part.name, *part.serves)):
                return part
        return None
