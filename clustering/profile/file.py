"""A profile's file: gzipped JSON, with a part for each index.

It holds spellings and counts, not stems or verdicts. So a later release can stem and weigh them in its own way.
"""

import gzip
import json
import os
import tempfile
import zlib
from pathlib import Path
from typing import TypedDict

FORMAT = "antfacets-profile"
VERSION = 1

_MODE = 0o640


class Learnt(TypedDict):
    """The terms are the words, and then the pairs of words."""

    documents: int
    words: list[str]  # each in its commonest spelling, in lower case
    languages: list[str]  # for each word
    pairs: list[int]  # the places in `words` of each pair's two words, one pair after another
    counts: dict[str, list[int]]  # each of `COUNTS`, for each term


class Part(TypedDict):
    name: str
    serves: list[str]
    learnt: Learnt


COUNTS = (
    "holders",  # documents
    "times",  # occurrences
    "titled",  # the holders that have it in their title
    "led",  # the occurrences that have another content word just before them,
    "followed",  # or just after them
    "together",  # of a thousand pairs of its holders, how many more than by chance share a heap
)


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":"), sort_keys=True).encode()


def write(parts: list[Part], path: str | os.PathLike[str]) -> None:
    if not parts:
        raise ValueError(f"{path}: a profile needs at least one part")
    content = gzip.compress(encode({"format": FORMAT, "version": VERSION, "parts": parts}), 6, mtime=0)
    with tempfile.TemporaryDirectory(dir=Path(path).parent, prefix=".profile-") as folder:
        with (draft := Path(folder, "draft")).open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.chmod(_MODE)
        draft.replace(path)


def read(path: str | os.PathLike[str]) -> list[Part]:
    damaged = ValueError(f"{path}: not a profile, or a damaged one; `antfacets learn` makes a new one")
    try:
        content = json.loads(gzip.decompress(Path(path).read_bytes()))
        if content["format"] != FORMAT:
            raise damaged
        version = content["version"]
        if version <= VERSION:
            parts: list[Part] = content["parts"]
            if parts and all(map(_is_whole, parts)):
                return parts
            raise damaged
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, LookupError, TypeError, RecursionError):
        raise damaged from None
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from None
    raise ValueError(f"{path}: a newer antfacets wrote this profile (format {version}); upgrade, or learn it again")


def _is_whole(part: Part) -> bool:
    learnt = part["learnt"]
    words, pairs, counts = learnt["words"], learnt["pairs"], [learnt["counts"][name] for name in COUNTS]
    return (
        all(isinstance(text, str) for text in (part["name"], *part["serves"], *words, *learnt["languages"]))
        and all(set(map(type, row)) <= {int} and min(row, default=0) >= 0 for row in (pairs, *counts))
        and all(2 * len(row) == 2 * len(words) + len(pairs) for row in counts)
        and len(learnt["languages"]) == len(words) > max(pairs, default=-1)
        and learnt["documents"] >= 0
    )
