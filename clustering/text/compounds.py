"""Compounds with a word that is no label by itself: Capital One, in vitro, frost free, Chapter 7."""

import numpy as np

from clustering.compiled import Flags, Floats, Hashes, Ints, any_in_run, intern
from clustering.text.lexicon import LINK, NUMBER, QUERY, VAGUE, WORD
from clustering.text.tokens import BOUND, HYPHEN, NOTHING, SENTENCE, SPACE, Tokens
from clustering.text.usage import ADVERB, BEFORE_VERB, LATIN, VERB

_MOSTLY = 0.5  # of a pair's uses have the capitals or the hyphen; writers are careless with both
_NEARLY_ALWAYS = 0.8  # of a word's uses are in the pair, if nothing but habit binds it
_HABIT = 3  # uses; two may be chance, or one text that repeats itself


def bind(tokens: Tokens, term: Ints, stem: Hashes, role: Ints, part: Ints, listed: Flags, telling: Flags) -> None:
    """Set the gap inside each to `BOUND`, and let its stop word be part of a label.

    For each token, `listed` is whether it is a stop word of its language, and `telling` whether a capital means a name.
    """
    gap, capital = tokens.gap, tokens.capital > 0
    joined = gap == HYPHEN
    chained = np.flatnonzero(joined | np.append(joined[1:], False))
    role[chained[listed[chained] & any_in_run(~joined[chained], role[chained] < LINK)]] = VAGUE  # out-of-pocket

    is_word = ((role == WORD) | (role == QUERY)) & ~listed
    is_weak = listed | (role == VAGUE) | (role == NUMBER)
    right = np.flatnonzero((gap[1:] <= SPACE) & ((is_word[1:] & is_weak[:-1]) | (is_weak[1:] & is_word[:-1]))) + 1
    word, other = right - is_word[right - 1], right - is_word[right]
    pair = intern(stem[right - 1] * np.uint64(3) + stem[right])[0].astype(np.intp)
    its_term, times = term[word].astype(np.intp), np.bincount(pair)[pair]
    uses, is_number = np.bincount(term)[its_term], (role[other] == NUMBER) & (word < other)
    with_numbers = np.bincount(its_term, is_number)[its_term]
    # Most pairs are written once, and need no closer look.
    again = np.flatnonzero(times > 1)
    columns = right, word, other, pair, times, uses, is_number, with_numbers
    right, word, other, pair, times, uses, is_number, with_numbers = (column[again] for column in columns)

    def share(evidence: Flags) -> Floats:
        return np.bincount(pair, evidence)[pair] / times

    telling = telling[other] & any_in_run(gap >= SENTENCE, is_word & ~capital)[other]  # Not In Such A Title
    short = tokens.end[other] - tokens.start[other] == 1
    leads = capital[word] | ((other < word) & (part[other] == ADVERB))  # Down syndrome
    capitals = capital[other] & np.where(short, part[other] != BEFORE_VERB, leads)  # "vitamin A", but not "I"
    named = (share(capitals) >= _MOSTLY) & (share(capitals & telling & (gap[other] < SENTENCE)) > 0)
    latin = (part[word] == LATIN) & (other < word)
    written_so = (named | latin | (share(gap[right] == HYPHEN) >= _MOSTLY)) & (times >= _MOSTLY * uses)
    usual = (role[other] == VAGUE) & (part[other] != VERB) & (times >= _NEARLY_ALWAYS * uses) & (times >= _HABIT)
    usual &= (other < word) | (gap[right] != NOTHING)  # a Chinese verb follows a noun as closely as a suffix does
    numbered = is_number & (with_numbers >= _NEARLY_ALWAYS * uses) & ((share(capital[word]) > 0) | (times == uses))
    bound = np.where(role[other] == NUMBER, numbered, written_so | usual)
    gap[right[bound]] = BOUND
    role[other[bound]] = np.minimum(role[other[bound]], VAGUE)
