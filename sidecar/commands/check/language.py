"""Whether the hits' language is one that topics work well in."""

from collections.abc import Sequence

import pycld2

from clustering import Hit
from clustering.text import languages
from sidecar.commands.check.hit_text import text_of
from sidecar.commands.remote.findings import Finding, warning

_UNSPACED = ("th", "lo", "km", "my", "bo")  # and with no segmenter here, as Chinese and Japanese have
_SAMPLE = 100
_SURE = 60  # percent of the text


def judge(hits: Sequence[Hit], read_as: Sequence[str], setting: str | None) -> Finding:
    """The library reads a language that it has no word list for as another, so the detector is asked again."""
    said = f"{', '.join(read_as) or 'none'} ({'set' if setting else 'detected'})"
    text = " ".join(text_of(hit)[:300] for hit in hits[:: 1 + len(hits) // _SAMPLE])
    is_reliable, _, [(_, code, percent, _), *_] = pycld2.detect("".join(c if c.isprintable() else " " for c in text))
    spoken = languages.named(code) if is_reliable and percent >= _SURE else None
    if not spoken:
        return Finding("Language", said)
    if spoken.code in _UNSPACED:
        text = f"{spoken.name} needs a word segmenter that antfacets lacks, so labels may be parts of words"
        cure = "Index a copy of the text with spaces between its words, and name it with --fields."
        return warning("Language", text, cure)
    if not (spoken.stop_words or spoken.vague_words):
        text = f"{spoken.name} has no built-in stop words, so words such as “and” may be labels"
        return warning("Language", text, f"Give --language {spoken.code}, and its commonest words with --stop-words.")
    if setting and languages.named(setting) is not spoken:
        return warning("Language", f"{said}, but the hits are in {spoken.name}", "Correct --language, or leave it out.")
    return Finding("Language", said)
