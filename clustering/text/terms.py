"""Texts to terms: every token's stem and role, and what the caller's own phrases are in those terms."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clustering.budget import Budget
from clustering.compiled import Flags, Hashes, Ints, intern
from clustering.text import code, compounds, lexicon, quantities, segments
from clustering.text.languages import Language
from clustering.text.lexicon import ACCENTED, IN_DATE, LINK, LONGEST_WORD, QUERY, STOP, UNACCENTED, Cut, Entries
from clustering.text.tokens import DIGIT, Characters, Tokens, are_among, hashes_of, text_of, tokenise
from clustering.text.usage import RARE
from clustering.values import MAX_CHARS

# Time and memory grow with the tokens, so the texts of a long list share a fixed number of them.
MOST_TOKENS = 160_000
FEWEST_TOKENS = 30  # for each text, however small the budget
TOKEN_SECONDS = 3e-6
CHARACTER_SECONDS = 4e-6  # in a segmenter
MOST_QUERY_WORDS = 30
NOT_IN_QUERY = -1

_MOST_LANGUAGES = 4  # whose stop words are looked for in each other's texts
_WITHIN_A_DATE = 2  # characters between two of its parts, as in "Mar. 5"


class Phrase(NamedTuple):
    """One of the caller's phrases, as it reads in one of the list's languages."""

    language: Language
    terms: Ints
    roles: Ints


@dataclass(frozen=True, slots=True)
class Corpus:
    """A list's distinct texts, analysed."""

    size: int  # texts
    source: str  # all of them, joined
    characters: Characters  # of `source`
    languages: list[Language]  # for each text
    tokens: Tokens
    words: Entries  # what the lexicon knows of each distinct word
    word: Ints  # for each token, its place in `words`
    written: Ints  # the same, but that an acronym is itself, and not the words that it stands for
    term: Ints  # for each token; those with the same stem share a number
    role: Ints  # for each token
    query_words: Ints  # the places in `words` of the query's content words
    in_query: Ints  # for each of `words`, which of `query_words` it is a form of, or NOT_IN_QUERY
    phrases: list[Phrase]  # each phrase that was asked for, in each language

    @property
    def family(self) -> Ints:
        """As `term`, but that "allergy" and "allergic" share a number. That suits grouping, though not labels."""
        return intern(self.words.family)[0].take(self.word)

    def occurrences(self, terms: Sequence[int] | Ints) -> Ints:
        """The tokens at which a run of terms starts."""
        starts = np.flatnonzero(self.term[: max(0, len(self.term) - len(terms) + 1)] == terms[0])
        for offset, term in enumerate(terms[1:], 1):
            starts = starts[self.term[starts + offset] == term]
        return starts


class _Read(NamedTuple):
    """Some texts after the steps that treat all of them alike."""

    source: str
    characters: Characters
    tokens: Tokens
    words: Entries
    word_hashes: Hashes
    word: Ints
    role_by_context: Ints  # the best role that each token's surroundings allow
    is_particle: Flags  # by a segmenter


def analyse(
    texts: Sequence[str],
    languages: list[Language],
    cut: Cut,
    query: str = "",
    stop_words: Iterable[str] = (),
    phrases: Iterable[str] = (),
    budget: Budget | None = None,
) -> Corpus:
    """The corpus of some texts, each in its language."""
    # The caller's words are read with the texts, once in each of their languages, and so get the same numbers.
    present = [language for language, _ in Counter(languages).most_common()]
    given = [text for text in (query, "\n".join(stop_words), *phrases) for _ in present]
    read = _read(texts, given, languages + present * (len(given) // max(1, len(present))), cut, budget)
    words, word = read.words, read.word
    bounds = np.searchsorted(read.tokens.text, np.arange(len(texts), len(texts) + len(given) + 1)).tolist()
    spans = [slice(start, stop) for start, stop in pairwise(bounds)]
    of_query, of_stop_words = spans[: len(present)], spans[len(present) : 2 * len(present)]
    of_phrases = spans[2 * len(present) :]

    term_of_word = intern(words.stem)[0]
    query_words, in_query = _query_words(read, of_query)
    is_ignored_term = np.zeros(len(term_of_word), bool)
    for span in of_stop_words:
        is_ignored_term[term_of_word[word[span]]] = True
    is_ignored = is_ignored_term.take(term_of_word)
    role_of_word = np.where(is_ignored, STOP, np.maximum(words.role, QUERY * (in_query != NOT_IN_QUERY)))
    term = term_of_word.take(word)
    role = np.maximum(role_of_word.astype(np.int32).take(word), read.role_by_context)

    asked = []
    for at, span in enumerate(of_phrases):
        span = _without_last_particles(read.is_particle, span)
        asked.append(Phrase(present[at % len(present)], term[span], role[span]))

    own = slice(0, bounds[0])
    tokens, word, term, role = Tokens(*(column[own] for column in read.tokens)), word[own], term[own], role[own]
    if len(present) > 1:
        role[_in_other_language(tokens.text, word, read.word_hashes, present[:_MOST_LANGUAGES])] = STOP
    if len(word):
        is_common_stop_word = (words.role >= LINK) & (words.frequency > RARE) & ~is_ignored
        listed = is_common_stop_word.take(word) & (read.role_by_context[own] < LINK)
        capitals_tell = np.array([language.code != "de" for language in languages]).take(tokens.text)
        compounds.bind(
            tokens, term, words.stem.take(word), role, words.part_of_speech.take(word), listed, capitals_tell
        )
    return Corpus(
        size=len(texts),
        source=read.source,
        characters=read.characters,
        languages=languages,
        tokens=tokens,
        words=words,
        word=word,
        written=word,
        term=term,
        role=role,
        query_words=query_words,
        in_query=in_query,
        phrases=asked,
    )


def _read(texts: Sequence[str], given: list[str], languages: list[Language], cut: Cut, budget: Budget | None) -> _Read:
    """Each of `texts` is read as far as the budget allows, and the caller's `given` words whole."""
    most_tokens = _share(budget, TOKEN_SECONDS, len(texts))
    most_segmented = _share(budget, CHARACTER_SECONDS, len(texts))
    shortened = [text[:most_segmented] if segments.needed(text) else text for text in texts]
    parts = [f"{text}\n\n" for text in (*shortened, *given)]
    source, lengths = "".join(parts), list(map(len, parts))
    segmented = segments.find(parts, languages, budget)
    limits = [most_tokens] * len(texts) + lengths[len(texts) :]
    tokens, hashes, characters = tokenise(source, lengths, languages, limits, segmented.length)
    tokens, hashes, role = quantities.join_units(characters, tokens, hashes, list(dict.fromkeys(languages)))
    word, first = intern(hashes)

    def spell(new: Ints) -> tuple[list[str], list[Language]]:
        places, lower = first[new], text_of(characters.points)
        starts = tokens.start[places]
        ends = np.minimum(tokens.end[places], starts + LONGEST_WORD + 1)
        spellings = [lower[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        return spellings, [languages[text] for text in tokens.text[places].tolist()]

    words = _with_accents_restored(lexicon.of(cut).look_up(hashes[first], spell, budget))
    by_segmenter = segmented.role.take(tokens.start)
    role = np.maximum(role, by_segmenter)
    role[code.find(characters, tokens)] = STOP
    role[_in_dates(characters, tokens, words.traits.take(word))] = STOP
    return _Read(source, characters, tokens, words, hashes[first], word, role, by_segmenter >= LINK)


def _with_accents_restored(words: Entries) -> Entries:
    """A word that was typed without its accents is read as the accented word, if the list has that too."""
    accented = np.flatnonzero(words.traits & ACCENTED)
    if not len(accented):
        return words
    letters = intern(words.letters)[0]
    accented = accented[np.argsort(words.frequency[accented], kind="stable")]
    with_accents = np.full(len(letters), -1)
    with_accents[letters[accented]] = accented  # the last one wins, which is the commonest
    proper = with_accents.take(letters)
    is_mistyped = (proper >= 0) & (words.traits & ACCENTED == 0) & (words.frequency <= words.frequency[proper])
    read_as = np.where(is_mistyped, proper, np.arange(len(letters)))
    restored = Entries._make(column[read_as] for column in words)
    restored.traits[is_mistyped] |= UNACCENTED
    return restored


def _in_dates(characters: Characters, tokens: Tokens, traits: Ints) -> Ints:
    """The names of months and days that stand beside a number, or beside such a name: "Sun Dec 27"."""
    names = np.flatnonzero(traits & IN_DATE)
    if not len(names):
        return names
    is_dated = np.append(characters.kinds.take(tokens.start) == DIGIT, False)
    is_close = np.append(tokens.start[1:] - tokens.end[:-1] <= _WITHIN_A_DATE, False)  # to the next token
    for _ in range(2):
        is_dated[names] = (is_dated[names + 1] & is_close[names]) | (is_dated[names - 1] & is_close[names - 1])
    dated: Ints = names[is_dated[names]]
    return dated


def _query_words(read: _Read, spans: list[slice]) -> tuple[Ints, Ints]:
    """`Corpus.query_words` and `Corpus.in_query`, from the query's tokens in each language, the commonest first."""
    family = intern(read.words.family)[0]  # the query found the hits by any word of its families
    number_of_family = np.full(len(family), NOT_IN_QUERY, np.int32)
    if not spans:
        return number_of_family[:0], number_of_family
    main = read.word[spans[0]]
    is_content = (read.words.role[main] < LINK) & ~read.is_particle[spans[0]]
    distinct = list(dict.fromkeys(main[is_content].tolist()))[:MOST_QUERY_WORDS]
    numbers = np.array([distinct.index(one) if one in distinct else MOST_QUERY_WORDS for one in main.tolist()], int)
    for span in reversed(spans):
        if len(words := read.word[span]) == len(main):
            number_of_family[family[words[is_content]]] = np.minimum(numbers[is_content], len(distinct) - 1)
        elif distinct:  # this language cuts the query into other words
            number_of_family[family[words[read.words.role[words] < LINK]]] = 0
    return np.array(distinct, np.int32), number_of_family.take(family)


def _in_other_language(text: Ints, word: Ints, hashes: Hashes, languages: list[Language]) -> Ints:
    """The stop words of the list's other languages, in texts that mix them. One proves nothing: "war" is German too."""
    at = np.flatnonzero(are_among(hashes, _foreign_stop_words(frozenset(languages))).take(word))
    distinct = np.unique(text[at].astype(np.int64) * len(hashes) + word[at]) // len(hashes)
    return at[np.bincount(distinct)[text[at]] > 1]


@lru_cache(maxsize=64)
def _foreign_stop_words(languages: frozenset[Language]) -> Hashes:
    listed = {word for language in languages for word in language.stop_words if word.isalpha() and len(word) > 1}
    return np.concatenate([hashes_of(listed - own.stop_words - own.borrowed, own) for own in languages])


def _without_last_particles(is_particle: Flags, span: slice) -> slice:
    """A phrase less the particles at its end, which are to a Korean noun what an inflection is to an English one."""
    stop = span.stop
    while stop > span.start + 1 and is_particle[stop - 1]:
        stop -= 1
    return slice(span.start, stop)


def _share(budget: Budget | None, seconds_each: float, texts: int) -> int:
    """How many tokens or characters to read of each text."""
    return max(FEWEST_TOKENS, budget.cap(MOST_TOKENS, seconds_each) // max(1, texts)) if budget else MAX_CHARS
