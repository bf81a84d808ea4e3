"""A profile's file: gzipped JSON, with a part for each index.

It holds spellings and counts, not stems or verdicts. So a later release can stem and weigh them in its own way.
A part's `learnt` is JSON too, but packed with zlib and base64, so that a part costs little until a search needs it.
Format 1 had it unpacked, and with one more count, which nothing reads.
"""

import base64
import gzip
import json
import os
import tempfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

FORMAT = "antfacets-profile"
VERSION = 2

_MODE = 0o640


class Learnt(TypedDict):
    """The terms are the words, and then the pairs of words."""

    documents: int
    words: list[str]  # each in its commonest spelling, in lower case
    languages: list[str]  # for each word
    pairs: list[int]  # the places in `words` of each pair's two words, one pair after another
    counts: dict[str, list[int]]  # for each term


class Part(NamedTuple):
    name: str
    serves: tuple[str, ...]
    packed: bytes  # its `Learnt`


# What is counted of a term.
COUNTS = (
    "holders",  # documents
    "times",  # occurrences
    "titled",  # the holders that have it in their title
    "led",  # the occurrences that have another content word just before them,
    "followed",  # or just after them
)


def pack(learnt: Learnt, level: int = 6) -> bytes:
    return zlib.compress(_encode(learnt), level)


def unpack(packed: bytes) -> Learnt:
    learnt: Learnt = json.loads(zlib.decompress(packed))
    return learnt


def write(parts: list[Part], path: str | os.PathLike[str]) -> None:
    if not parts:
        raise ValueError(f"{path}: a profile needs at least one part")
    stored = [
        {"name": name, "serves": serves, "learnt": _to_text(packed), "crc32": zlib.crc32(packed)}
        for name, serves, packed in parts
    ]
    content = gzip.compress(_encode({"format": FORMAT, "version": VERSION, "parts": stored}), 1, mtime=0)
    with tempfile.TemporaryDirectory(dir=Path(path).parent, prefix=".profile-") as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.chmod(_MODE)
        draft.replace(path)


def read(path: str | os.PathLike[str]) -> list[Part]:
    """The file's parts. Raises a ValueError that names the file."""
    try:
        content = json.loads(gzip.decompress(Path(path).read_bytes()), object_hook=_with_format_1_packed)
        if content["format"] != FORMAT:
            raise ValueError
        version = content["version"]
        if version <= VERSION:
            first, *rest = map(_part, content["parts"])
            return [first, *rest]
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, LookupError, TypeError, RecursionError):
        raise ValueError(f"{path}: not a profile, or a damaged one; `antfacets learn` makes a new one") from None
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from None
    raise ValueError(f"{path}: a newer antfacets wrote this profile (format {version}); upgrade, or learn it again")


def _part(stored: dict[str, Any]) -> Part:
    part = Part(stored["name"], tuple(stored["serves"]), base64.b64decode(stored["learnt"]))
    if zlib.crc32(part.packed) != stored["crc32"] or not all(isinstance(one, str) for one in (part.name, *part.serves)):
        raise ValueError
    return part


def _with_format_1_packed(value: dict[str, Any]) -> dict[str, Any]:
    """A part of format 1 as format 2 stores it. Each is packed as it is parsed, so only one is ever in memory whole."""
    learnt = value.get("learnt")
    if not isinstance(learnt, dict) or not _is_whole(value["learnt"]):
        return value
    packed = pack(value["learnt"], level=1)
    return {**value, "learnt": _to_text(packed), "crc32": zlib.crc32(packed)}


def _is_whole(learnt: Learnt) -> bool:
    words, pairs, counts = learnt["words"], learnt["pairs"], learnt["counts"].values()
    return (
        learnt["counts"].keys() >= set(COUNTS)
        and all(isinstance(text, str) for text in (*words, *learnt["languages"]))
        and all(set(map(type, row)) <= {int} and min(row, default=0) >= 0 for row in (pairs, *counts))
        and all(2 * len(row) == 2 * len(words) + len(pairs) for row in counts)
        and len(learnt["languages"]) == len(words) > max(pairs, default=-1)
        and learnt["documents"] >= 0
    )


def _encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), sort_keys=True).encode()


def _to_text(packed: bytes) -> str:
    return base64.b64encode(packed).decode()
