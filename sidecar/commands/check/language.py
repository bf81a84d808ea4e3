"""Whether the hits' language is one that topics work well in."""

from collections.abc import Sequence

from clustering import Hit, inspection
from clustering.text import languages
from sidecar.commands.remote.findings import Finding, warning


def judge(hits: Sequence[Hit], read_as: Sequence[str], setting: str | None) -> Finding:
    said = f"{', '.join(read_as) or 'none'} ({'set' if setting else 'detected'})"
    if not (found := inspection.main_language(hits)):
        return Finding("Language", said)
    spoken = found.language
    if not found.is_split:
        text = f"{spoken.name} needs a word segmenter that antfacets lacks, so labels may be parts of words"
        return warning("Language", text, "Index a copy with spaces between its words, and name it with --fields.")
    if not (spoken.stop_words or spoken.vague_words):
        text = f"{spoken.name} has no built-in stop words, so words such as “and” may be labels"
        return warning("Language", text, f"Give --language {spoken.code}, and its commonest words with --stop-words.")
    if setting and languages.named(setting) is not spoken:
        return warning("Language", f"{said}, but the hits are in {spoken.name}", "Correct --language, or leave it out.")
    return Finding("Language", said)
