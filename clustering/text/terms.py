"""Texts to terms: every token's stem and role, and what the caller's own phrases are in those terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from clustering.budget import Budget
from clustering.compiled import Ints, intern
from clustering.text import lexicon
from clustering.text.languages import Language
from clustering.text.lexicon import LINK, LONGEST_WORD, QUERY, STOP, Cut, Entries
from clustering.text.tokens import Tokens, tokenise
from clustering.values import MAX_CHARS

# Time and memory grow with the tokens, so the texts of a long list share a fixed number of them.
MOST_TOKENS = 160_000
FEWEST_TOKENS = 30  # for each text, however small the budget
TOKEN_SECONDS = 3e-6


@dataclass(frozen=True, slots=True)
class Corpus:
    """A list's distinct texts, analysed."""

    size: int  # texts
    source: str  # all of them, joined
    languages: list[Language]  # for each text
    tokens: Tokens
    word: Ints  # for each token, its place in `words`
    term: Ints  # for each token; those with the same stem share a number
    role: Ints  # for each token
    words: Entries
    phrases: list[tuple[Language, Ints, Ints]]  # the terms and roles of each phrase asked for, in each language


def analyse(
    texts: Sequence[str],
    languages: list[Language],
    cut: Cut,
    query: str = "",
    stop_words: Iterable[str] = (),
    phrases: Iterable[str] = (),
    budget: Budget | None = None,
) -> Corpus:
    # The caller's words follow the texts, once in each of their languages, and so get the same numbers.
    present = list(dict.fromkeys(languages))
    extras = [query, "\n".join(stop_words), *phrases]
    every_text = [*texts, *(extra for extra in extras for _ in present)]
    every_language = languages + present * len(extras)
    source = "".join(every_text)
    lengths = list(map(len, every_text))
    most = max(FEWEST_TOKENS, budget.cap(MOST_TOKENS, TOKEN_SECONDS) // max(1, len(texts))) if budget else MAX_CHARS
    tokens, hashes, lower = tokenise(source, lengths, every_language, [most] * len(texts) + lengths[len(texts) :])
    word, first = intern(hashes)

    def spell(new: Ints) -> tuple[list[str], list[Language]]:
        places = first[new]
        starts = tokens.start[places]
        ends = np.minimum(tokens.end[places], starts + LONGEST_WORD + 1)
        spellings = [lower[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        return spellings, [every_language[text] for text in tokens.text[places].tolist()]

    words = lexicon.of(cut).look_up(hashes[first], spell, budget)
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
    return Corpus(len(texts), source, languages, own, word[:end], term[:end], role[:end], words, asked)
