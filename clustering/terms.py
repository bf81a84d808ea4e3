"""Texts to terms: every token's stem and role, and what the caller's own phrases are in those terms."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clustering import lexicon
from clustering.compiled import Ints, intern
from clustering.embeddings import Model
from clustering.languages import Language
from clustering.lexicon import LINK, QUERY, STOP, Entries
from clustering.tokens import Tokens, tokenise


@dataclass(frozen=True, slots=True)
class Corpus:
    """A list's distinct texts, analysed."""

    size: int  # texts
    source: str  # all of them, joined
    languages: list[Language]  # for each text
    model: Model
    tokens: Tokens
    word: Ints  # for each token, its place in `words`
    term: Ints  # for each token; those with the same stem share a number
    role: Ints  # for each token
    words: Entries
    phrases: list[tuple[Language, Ints, Ints]]  # the terms and roles of each phrase asked for, in each language

    @property
    def understood(self) -> bool:
        """Whether the model knows the list's language. The built-in one sees other languages as mere letters."""
        return not self.model.built_in or 2 * [language.code for language in self.languages].count("en") > self.size


def analyse(
    texts: Sequence[str],
    languages: list[Language],
    model: Model,
    query: str = "",
    stop_words: Iterable[str] = (),
    phrases: Iterable[str] = (),
) -> Corpus:
    # The caller's words follow the texts, once in each of their languages, and so get the same numbers.
    present = list(dict.fromkeys(languages))
    extras = [query, "\n".join(stop_words), *phrases]
    every_text = [*texts, *(extra for extra in extras for _ in present)]
    every_language = languages + present * len(extras)
    source = "".join(every_text)
    tokens, hashes, lower = tokenise(source, list(map(len, every_text)), every_language)
    word, first = intern(hashes)

    def spell(new: Ints) -> Iterator[tuple[str, Language]]:
        starts, ends, owners = (column[first[new]].tolist() for column in (tokens.start, tokens.end, tokens.text))
        return ((lower[start:end], every_language[text]) for start, end, text in zip(starts, ends, owners, strict=True))

    words = lexicon.of(model).look_up(hashes[first], spell)
    term, role = intern(words.stem)[0][word], words.role[word]

    bounds = np.searchsorted(tokens.text, np.arange(len(texts), len(every_text) + 1)).tolist()
    end, after_query, after_stop_words = bounds[0], bounds[len(present)], bounds[2 * len(present)]
    given = np.zeros(len(first), np.int32)  # the role that the caller gives each term
    given[term[end:after_query][role[end:after_query] < LINK]] = QUERY
    given[term[after_query:after_stop_words]] = STOP
    role = np.maximum(role, given[term])

    spans = map(slice, bounds[2 * len(present) : -1], bounds[2 * len(present) + 1 :])
    asked = [(language, term[span], role[span]) for language, span in zip(present * len(extras), spans, strict=False)]
    own = Tokens(*(column[:end] for column in tokens))
    return Corpus(len(texts), source, languages, model, own, word[:end], term[:end], role[:end], words, asked)
