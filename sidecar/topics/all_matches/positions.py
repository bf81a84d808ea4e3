"""Fields of the type `match_only_text`, which keep no positions of words.

To find a phrase in one, the cluster analyzes the `_source` of every document that has the phrase's words. That takes
seconds, and finds nothing where the text is nested or comes from `copy_to`. A single word is as quick as anywhere.
"""

import unicodedata
from collections.abc import Iterable

from sidecar.facet.queries import Phrases
from sidecar.topics.fields import Types


def only_for_words(types: Types, searched: Iterable[str]) -> list[str]:
    """Those of the searched fields for whose sake `_topics.all` offers only single words."""
    return [name for name in searched if "match_only_text" in types.get(name, ())]


def cheap(keys: Iterable[str], types: Types, phrases: Phrases) -> list[str]:
    """The keys that may be offered. A name of the vocabulary is judged by its phrases."""
    if not only_for_words(types, phrases.fields):
        return list(keys)
    return [key for key in keys if all(map(is_one_word, phrases.of_key(key)))]


def is_one_word(text: str) -> bool:
    """Not by `isalnum`, which is false for the vowel signs of many scripts."""
    return not any(unicodedata.category(letter)[0] in "ZPS" for letter in text)
