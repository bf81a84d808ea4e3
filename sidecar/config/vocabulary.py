"""A company's own names for topics, each with the phrases that it stands for."""

import hashlib
import tomllib
from collections.abc import Mapping
from functools import cached_property, lru_cache

_RESERVED = "_other"


class Vocabulary(dict[str, tuple[str, ...]]):
    """Never changed once it is made, so that thousands of names are hashed and merged only once."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(self.digest)

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(ascii(self).encode()).digest()

    def name_like(self, text: str) -> str | None:
        """The name that differs from the text in case or spacing at most."""
        return self._by_folded_name.get(_fold(text))

    @cached_property
    def _by_folded_name(self) -> dict[str, str]:
        return {_fold(name): name for name in self}


def read_vocabulary(value: object) -> Vocabulary:
    """From a TOML table, or from its members as a flag or variable gives them. A ValueError names the faulty entry."""
    if isinstance(value, str):
        try:
            value = tomllib.loads(f"names = {{{value}}}")["names"]
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f'must look like "Returns" = ["refund", "money back"]: {error}') from None
    if not isinstance(value, Mapping):
        raise ValueError("must be a table of names, each with a list of phrases")
    entries: dict[str, tuple[str, tuple[str, ...]]] = {}
    for name, phrases in value.items():
        if not name.strip():
            raise ValueError(f"the name {name!r} of {phrases!r} is empty")
        if name == _RESERVED:
            raise ValueError(f"the name {name!r} is reserved for the hits that fit no topic")
        if twin := entries.get(_fold(name)):
            raise ValueError(f"the name {name!r} is given twice, the first time as {twin[0]!r}")
        entries[_fold(name)] = (" ".join(name.split()), _phrases(name, phrases))
    return Vocabulary(entries.values())


@lru_cache(256)
def overlaid(general: Vocabulary, own: Vocabulary) -> Vocabulary:
    """An index's vocabulary: the general names and its own, which replace those that are the same."""
    return Vocabulary({name: phrases for name, phrases in general.items() if not own.name_like(name)} | own)


@lru_cache(256)
def joined(*vocabularies: Vocabulary) -> Vocabulary:
    """For a search across several indices. A name that more than one has stands for the phrases of each."""
    entries: dict[str, tuple[str, dict[str, None]]] = {}
    for vocabulary in vocabularies:
        for name, phrases in vocabulary.items():
            entries.setdefault(_fold(name), (name, {}))[1].update(dict.fromkeys(phrases))
    return Vocabulary({name: tuple(phrases) for name, phrases in entries.values()})


def _phrases(name: str, given: object) -> tuple[str, ...]:
    phrases = [given] if isinstance(given, str) else given
    if not isinstance(phrases, list | tuple) or not all(isinstance(phrase, str) for phrase in phrases):
        hint = "; a name with a dot in it needs quotes" if isinstance(given, Mapping) else ""
        raise ValueError(f"the name {name!r} needs a list of phrases, each in quotes{hint}")
    if not phrases:
        raise ValueError(f"the name {name!r} has an empty list of phrases")
    for phrase in phrases:
        if not any(map(str.isalnum, phrase)):
            raise ValueError(f"the name {name!r} has the phrase {phrase!r}, which is empty of words")
    return tuple(dict.fromkeys(phrases))


def _fold(name: str) -> str:
    return " ".join(name.split()).casefold()
