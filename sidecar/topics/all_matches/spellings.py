"""The index's analyzer decides what a key selects, and its words may not be the library's.

It may miss the key, as "imprimante" misses "l'imprimante", or select another word too, as "DOS" does "do". The hits
show which keys are in doubt. The trial then tries the other words as well, and so tells what the analyzer does.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import Stemmer

from clustering import Hit, Key
from clustering.text import abbreviations, cleaning, lexicon, terms, usage
from clustering.text.languages import Language
from clustering.vectors import embeddings
from sidecar.config.settings import Settings
from sidecar.outcome import HitId
from sidecar.topics.all_matches import positions
from sidecar.topics.all_matches.trial import Trial

_MUCH = 1 / 3  # of what a key selects, or of what it should
_SAME_MEANING = 0.5  # a cosine: "infection" and "infected" have .57, "organs" and "organization" .27
_ARTICLE, _ENDING = re.compile(r"\b\w{1,5}['’]\Z"), re.compile(r"['’]\w*\Z")  # l'outil, İzmir'de
_ACCENTED = re.compile("[à-ž]")
_KOREAN = re.compile("[가-힣]\\Z")
_LONGEST_PARTICLE = 3
_LONGEST_ENDING, _SHORTEST_STEM = 3, 3  # letters
_FEWEST_STRAYS = 3


class Doubt(NamedTuple):
    spelling: str | None  # of the same word, which more hits have
    rival: str | None  # another word with its stem, which many hits have in its place


def as_words(keys: Sequence[Key], query: str, language: Language, settings: Settings) -> list[Key]:
    """For an index that cannot find phrases: each gives way to its rarest word. The vocabulary's names stay."""
    unwanted = [*settings.hidden_labels, *chain.from_iterable(settings.vocabulary.values())]
    ignored = [*settings.stop_words, *(one for one in unwanted if " " not in one)]
    labels = [key.label for key in keys]
    corpus = terms.analyse(labels, [language] * len(labels), lexicon.uncut, query, ignored)
    tokens, frequency = corpus.tokens, corpus.words.frequency[corpus.word]
    # The last one wins: the rarest, and of equally rare words the later, which is mostly the noun.
    words = sorted(np.flatnonzero(corpus.role == lexicon.WORD), key=lambda at: -frequency[at])
    rarest = {labels[tokens.text[at]]: corpus.source[tokens.start[at] : tokens.end[at]] for at in words}
    found: dict[str, Key] = {}
    for key in keys:
        stays = key.label in settings.vocabulary or positions.is_one_word(key.label)
        if word := key.label if stays else rarest.get(key.label):
            found.setdefault(word, replace(key, label=word))
    return list(found.values())


def finds_no_phrases(trial: Trial) -> bool:
    """As under an `edge_ngram` tokenizer, whose positions are not those of words. The hits do hold the phrases."""
    found = [bool(holders) for key, holders in trial.holders.items() if " " in key]
    return 2 * sum(found) < len(found)


def doubts(keys: Sequence[str], hits: Sequence[str | Hit], language: Language) -> dict[str, Doubt]:
    """The keys that the hits also write in another way, or that look like another of their words."""
    texts = list(map(_text, hits))
    joined = "\0".join(texts)
    plain = _plain(joined)
    ends = np.cumsum([len(text) + 1 for text in texts])
    holders = {}
    for key in (key for key in keys if len(abbreviations.phrases_of(key)) == 1):
        places = defaultdict(list)
        for start, written in _like(key, joined, plain, language):
            places[written].append(start)
        if len(places.get(key, ())) < (1 - _MUCH) * sum(map(len, places.values())):
            holders[key] = {written: set(ends.searchsorted(starts).tolist()) for written, starts in places.items()}
    # Stemming costs about as much for one word as for all.
    phrases = (f"{key} {_bare(key, written)}" for key, own in holders.items() for written in own)
    words = list(set(" ".join(phrases).lower().split()))
    stems = dict(zip(words, lexicon.stems(words, [language] * len(words)).tolist(), strict=True))
    found = {key: _doubt(key, own, stems, language) for key, own in holders.items()}
    return {key: doubt for key, doubt in found.items() if any(doubt)}


def to_try(keys: Sequence[str], doubted: dict[str, Doubt]) -> list[str]:
    return list(dict.fromkeys([*keys, *(word for doubt in doubted.values() for word in doubt if word)]))


def settle(keys: Sequence[Key], trial: Trial, doubted: Mapping[str, Doubt]) -> list[Key]:
    """Those of the tried keys that select no rival word, each in a spelling that the index finds."""
    settled: dict[str, Key] = {}
    for key in (key for key in keys if key.label in trial.holders):
        own, (spelling, rival) = trial.holders[key.label], doubted.get(key.label, (None, None))
        rivals = trial.holders.get(rival or "")
        if rivals and rivals <= own:
            continue
        if spelling and len(own) < (1 - _MUCH) * len(trial.holders.get(spelling, ())):
            key = replace(key, label=spelling)
        settled.setdefault(key.label, key)
    return list(settled.values())


def selects_other_words(key: str, selected: frozenset[HitId], read_whole: Mapping[HitId, str]) -> bool:
    """Whether many of the hits that a key selects do not say it, as when "Kinderhelm" finds "Kindersitz" by its parts.

    Only the hits that were read whole can show that. `read_whole` has their text, from `plain_text`.
    """
    texts = [read_whole[hit] for hit in selected if hit in read_whole]
    phrases = [re.findall(r"\w+", _plain(phrase)) for phrase in abbreviations.phrases_of(key)]
    stems = [[word[: max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING)] for word in words] for words in phrases]
    strays = sum(not any(all(stem in text for stem in own) for own in stems) for text in texts)
    return strays >= max(_FEWEST_STRAYS, _MUCH * len(texts))


def plain_text(hit: Hit) -> str:
    return _plain(_text(hit))


def _text(hit: str | Hit) -> str:
    return " \n".join(chain.from_iterable(cleaning.fields(hit)))


def _plain(text: str) -> str:
    """In lower case and without the accents of Latin letters, at the same length."""
    lower = text.replace("İ", "i").lower()
    return lower if lower.isascii() else _ACCENTED.sub(lambda found: unicodedata.normalize("NFD", found[0])[0], lower)


def _like(key: str, text: str, plain: str, language: Language) -> Iterator[tuple[int, str]]:
    """The runs of as many words as the key has that begin as it does, with any article or ending."""
    first, *rest = key.lower().split()
    length = max(2, min(map(len, _stems(first, language))) - 1)  # a stem's last letter may be new: "batteri"
    stem, at = _plain(first[:length]), -1
    while (at := plain.find(stem, at + 1)) >= 0:
        if not plain[at - 1 : at].isalnum() and (run := _words(len(rest)).match(text, at)):
            article = _ARTICLE.search(text, max(0, at - 6), at) if plain[at - 1] in "'’" else None
            if not rest or run[0].lower().split()[1][:3] == rest[0][:3]:
                yield at, (article[0] if article else "") + run[0]


@cache
def _words(more: int) -> re.Pattern[str]:
    return re.compile(rf"(?:\w[\w'’-]* ){{{more}}}\w+(?:['’]\w+)?")


def _stems(word: str, language: Language) -> list[str]:
    """The analyzer `english` has Porter's stemmer, which cuts more than ours."""
    return language.stem([word]) + (Stemmer.Stemmer("porter", 0).stemWords([word]) if language.code == "en" else [])


def _doubt(key: str, holders: dict[str, set[int]], stems: dict[str, int], language: Language) -> Doubt:
    same: dict[str, set[int]] = defaultdict(set)
    rivals: dict[str, set[int]] = defaultdict(set)
    spelled = {written.lower(): written for written in sorted(holders, key=lambda one: len(holders[one]))}
    for written, texts in holders.items():
        if _is_same(key, written, stems, language):
            same[written.lower()] |= texts
        elif " " not in key and _may_be_stemmed_alike(key.lower(), written.lower(), language):
            rivals[written.lower()] |= texts
    own = set[int]().union(*same.values())
    rivals = {word: texts - own for word, texts in rivals.items() if not _means_the_same(key, word, language)}
    strays = set[int]().union(*rivals.values())
    commonest = max(same, key=lambda one: len(same[one]), default="")
    return Doubt(
        spelled[commonest] if len(same[commonest]) > len(same[key.lower()]) else None,
        max(rivals, key=lambda one: len(rivals[one])) if len(strays) > _MUCH * len(own | strays) else None,
    )


def _may_be_stemmed_alike(one: str, other: str, language: Language) -> bool:
    return _plain(one) == _plain(other) or not set(_stems(one, language)).isdisjoint(_stems(other, language))


def _is_same(key: str, written: str, stems: dict[str, int], language: Language) -> bool:
    """Whether it is the key in another inflection, or with an article or particle."""
    is_acronym = key.isupper() and (  # "AIDS" is not "aids"
        key.lower() in language.stop_words or usage.parts_of_speech([key.lower()], language) != [usage.UNLISTED]
    )
    if written.lower() == key.lower() and not is_acronym:
        return True
    if written.lower() in language.stop_words:  # "irá" is not "Irã"
        return False
    if _KOREAN.search(key):
        return written.startswith(key) and len(written) <= len(key) + _LONGEST_PARTICLE
    bare = _bare(key, written)
    if is_acronym:
        return bare.removesuffix("s") == key
    return [stems[word] for word in key.lower().split()] == [stems[word] for word in bare.lower().split()]


def _bare(key: str, written: str) -> str:
    """Less an article or an ending, unless the key has one too."""
    return written if set(key) & set("'’") else _ENDING.sub("", re.sub(r"^\w{1,5}['’](?=\w{3})", "", written))


def _means_the_same(key: str, word: str, language: Language) -> bool:
    """The built-in model knows English only, and no acronym from the word with its letters."""
    if language.code != "en" or key.isupper():
        return False
    model = embeddings.load(None)
    pieces = (row[row >= 0] for row in model.cut([key.lower(), word]))
    one, other = (model.scales[own] @ model.table[own] for own in pieces)
    return bool(one @ other >= _SAME_MEANING * np.linalg.norm(one) * np.linalg.norm(other))
