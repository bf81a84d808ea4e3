"""Compounds with a word that is no label by itself: Capital One, in vitro, frost free, Chapter 7."""

import numpy as np

from clustering.compiled import Flags, Floats, Hashes, Ints, intern
from clustering.text.lexicon import LINK, NUMBER, QUERY, VAGUE, WORD
from clustering.text.tokens import BOUND, HYPHEN, NOTHING, SENTENCE, SPACE, Tokens
from clustering.text.usage import ADVERB, BEFORE_VERB, LATIN, VERB

_NEARLY_ALWAYS = 0.8


def bind(tokens: Tokens, term: Ints, stem: Hashes, role: Ints, part: Ints, listed: Flags, telling: Flags) -> None:
    """Set the gap inside each to `BOUND`, and let its stop word be part of a label.

    For each token, `listed` is whether it is a stop word of its language, and `telling` whether a capital means a name.
    """
    gap, capital = tokens.gap, tokens.capital > 0
    chain = np.cumsum(gap != HYPHEN)
    role[listed & (np.bincount(chain, role < LINK) > 0)[chain]] = VAGUE  # few-shot, out-of-pocket

    is_word = ((role == WORD) | (role == QUERY)) & ~listed
    is_weak = listed | (role == VAGUE) | (role == NUMBER)
    right = np.flatnonzero((gap[1:] <= SPACE) & ((is_word[1:] & is_weak[:-1]) | (is_weak[1:] & is_word[:-1]))) + 1
    word, other = right - is_word[right - 1], right - is_word[right]
    pair = intern(stem[right - 1] * np.uint64(3) + stem[right])[0]
    uses, times = np.bincount(term)[term[word]], np.bincount(pair)[pair]

    def share(evidence: Flags) -> Floats:
        return np.bincount(pair, evidence)[pair] / times

    sentence, short = np.cumsum(gap >= SENTENCE), tokens.end[other] - tokens.start[other] == 1
    telling = telling[other] & (np.bincount(sentence, is_word & ~capital) > 0)[sentence[other]]  # Not In Such A Title
    leads = capital[word] | ((other < word) & (part[other] == ADVERB))  # Down syndrome
    capitals = capital[other] & np.where(short, part[other] != BEFORE_VERB, leads)  # "vitamin A", but not "I"
    named = (share(capitals) >= 0.5) & (share(capitals & telling & (gap[other] < SENTENCE)) > 0)
    latin = (part[word] == LATIN) & (other < word)
    written_so = (named | latin | (share(gap[right] == HYPHEN) >= 0.5)) & (2 * times >= uses)
    usual = (role[other] == VAGUE) & (part[other] != VERB) & (times >= _NEARLY_ALWAYS * uses) & (times > 2)
    usual &= (other < word) | (gap[right] != NOTHING)  # a Chinese verb follows a noun as closely as a suffix does
    is_number = (role[other] == NUMBER) & (word < other)
    numbered = (np.bincount(term[word], is_number)[term[word]] >= _NEARLY_ALWAYS * uses) & (
        (share(capital[word]) > 0) | (times == uses)
    )
    bound = (times > 1) & np.where(role[other] == NUMBER, is_number & numbered, written_so | usual)
    gap[right[bound]] = BOUND
    role[other[bound]] = np.minimum(role[other[bound]], VAGUE)
