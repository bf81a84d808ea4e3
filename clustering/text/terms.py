"""Texts to terms: every token's stem and role, and what the caller's own phrases are in those terms."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from clustering.budget import Budget
from clustering.compiled import Flags, Hashes, Ints, intern
from clustering.text import code, compounds, lexicon, quantities, segments
from clustering.text.languages import Language
from clustering.text.lexicon import LINK, LONGEST_WORD, QUERY, STOP, Cut, Entries
from clustering.text.tokens import Characters, Tokens, are_among, hashes_of, text_of, tokenise
from clustering.text.usage import RARE
from clustering.values import MAX_CHARS

# Time and memory grow with the tokens, so the texts of a long list share a fixed number of them.
MOST_TOKENS = 160_000
FEWEST_TOKENS = 30  # for each text, however small the budget
TOKEN_SECONDS = 3e-6
CHARACTER_SECONDS = 4e-6  # in a segmenter
_MOST_LANGUAGES = 4  # whose stop words are looked for in each other's texts


@dataclass(frozen=True, slots=True)
class Corpus:
    """A list's distinct texts, analysed."""

    size: int  # texts
    source: str  # all of them, joined
    languages: list[Language]  # for each text
    tokens: Tokens
    word: Ints  # for each token, its place in `words`
    written: Ints  # the same, but that an acronym is itself, and not the words that it stands for
    term: Ints  # for each token; those with the same stem share a number
    role: Ints  # for each token
    words: Entries
    phrases: list[tuple[Language, Ints, Ints]]  # the terms and roles of each phrase asked for, in each language
    characters: Characters  # of `source`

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


def analyse(
    texts: Sequence[str],
    languages: list[Language],
    cut: Cut,
    query: str = "",
    stop_words: Iterable[str] = (),
    phrases: Iterable[str] = (),
    budget: Budget | None = None,
) -> Corpus:
    most, most_segmented = (_share(budget, seconds, len(texts)) for seconds in (TOKEN_SECONDS, CHARACTER_SECONDS))
    texts = [text[:most_segmented] if segments.needed(text) else text for text in texts]
    # The caller's words follow the texts, once in each of their languages, and so get the same numbers.
    present = list(dict.fromkeys(languages))
    extras = [query, "\n".join(stop_words), *phrases]
    every_text = [f"{text}\n\n" for text in (*texts, *(extra for extra in extras for _ in present))]
    every_language = languages + present * len(extras)
    source = "".join(every_text)
    lengths = list(map(len, every_text))
    word_lengths, word_roles = segments.find(every_text, every_language, budget)
    limits = [most] * len(texts) + lengths[len(texts) :]
    tokens, hashes, characters = tokenise(source, lengths, every_language, limits, word_lengths)
    tokens, hashes, by_place = quantities.read(characters, tokens, hashes, present)
    by_segmenter = word_roles.take(tokens.start)
    by_place = np.maximum(by_place, by_segmenter)  # the role that a token has from its surroundings
    by_place[code.find(characters, tokens)] = STOP
    word, first = intern(hashes)

    def spell(new: Ints) -> tuple[list[str], list[Language]]:
        places, lower = first[new], text_of(characters.points)
        starts = tokens.start[places]
        ends = np.minimum(tokens.end[places], starts + LONGEST_WORD + 1)
        spellings = [lower[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        return spellings, [every_language[text] for text in tokens.text[places].tolist()]

    words = lexicon.of(cut).look_up(hashes[first], spell, budget)
    term, role = intern(words.stem)[0].take(word), np.maximum(words.role.take(word), by_place)

    bounds = np.searchsorted(tokens.text, np.arange(len(texts), len(every_text) + 1)).tolist()
    end, after_query, after_stop_words = bounds[0], bounds[len(present)], bounds[2 * len(present)]
    given = np.zeros((2, len(first)), np.int32)  # the role that the caller gives each family, and each term
    family = intern(words.family)[0].take(word)  # the query found the hits by any word of its families
    given[0, family[end:after_query][words.role[word[end:after_query]] < LINK]] = QUERY
    given[1, term[after_query:after_stop_words]] = STOP
    role = np.maximum(role, np.maximum(given[0].take(family), given[1].take(term)))

    particle = by_segmenter >= LINK
    spans = [_without_last(particle, start, stop) for start, stop in pairwise(bounds[2 * len(present) :])]
    asked = [(language, term[span], role[span]) for language, span in zip(present * len(extras), spans, strict=False)]
    own = Tokens(*(column[:end] for column in tokens))
    word, term, role = word[:end], term[:end], role[:end]
    if len(present) > 1:
        main = [language for language, _ in Counter(languages).most_common(_MOST_LANGUAGES)]
        role[_in_other_language(own.text, word, hashes[first], main)] = STOP
    if end:
        german = np.array([language.code == "de" for language in languages]).take(own.text)  # all nouns have capitals
        common = ((words.role >= LINK) & (words.frequency > RARE)).take(word)
        listed = common & (by_place[:end] < LINK) & (given[1].take(term) == 0)
        compounds.bind(own, term, words.stem.take(word), role, words.part.take(word), listed, ~german)
    return Corpus(len(texts), source, languages, own, word, word, term, role, words, asked, characters)


def _in_other_language(text: Ints, word: Ints, hashes: Hashes, languages: list[Language]) -> Ints:
    """The stop words of the list's other languages, in texts that mix them. One proves nothing: "war" is German too."""
    at = np.flatnonzero(are_among(hashes, _foreign_stop_words(frozenset(languages))).take(word))
    distinct = np.unique(text[at].astype(np.int64) * len(hashes) + word[at]) // len(hashes)
    return at[np.bincount(distinct)[text[at]] > 1]


@lru_cache(maxsize=64)
def _foreign_stop_words(languages: frozenset[Language]) -> Hashes:
    listed = {word for language in languages for word in language.stop_words if word.isalpha() and len(word) > 1}
    return np.concatenate([hashes_of(listed - own.stop_words - own.borrowed, own) for own in languages])


def _without_last(particle: Flags, start: int, stop: int) -> slice:
    """A phrase less the particles at its end, which are to a Korean noun what an inflection is to an English one."""
    while stop > start + 1 and particle[stop - 1]:
        stop -= 1
    return slice(start, stop)


def _share(budget: Budget | None, seconds_each: float, texts: int) -> int:
    """How many tokens or characters to read of each text."""
    return max(FEWEST_TOKENS, budget.cap(MOST_TOKENS, seconds_each) // max(1, texts)) if budget else MAX_CHARS
