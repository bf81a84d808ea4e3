"""How much each text counts as evidence for a label: by how much it is about the search.

Under OR, "how do I request parental leave" matches most of an index by "request". Those hits would describe the index.
"""

from typing import NamedTuple

import numpy as np

from clustering.compiled import Floats, Ints, kernel, step
from clustering.text.cleaning import Texts
from clustering.text.terms import NOT_IN_QUERY, Corpus
from clustering.text.tokens import SENTENCE

_AS_COMMON_AS_THE = 70  # in tenths of a Zipf unit. A word of the query weighs by how much rarer it is
_BEST = 10  # texts, which show whether the index can answer the search


class Weights(NamedTuple):
    """For each text. A share of the query counts its content words by their rarity."""

    relevance: Floats  # 1 for the best
    in_passage: Floats  # the share of the query that its title and its best two adjacent sentences hold
    in_title: Floats  # and that its title alone holds
    prominence: Floats  # 1 for those with the best scores, which a reader sees first, and otherwise 0

    @property
    def answerability(self) -> float:
        """The mean `in_passage` of the best texts."""
        return float(self.in_passage[np.argsort(-self.relevance, kind="stable")[:_BEST]].mean())


def weigh(texts: Texts, corpus: Corpus) -> Weights:
    """Each text's match. With scores, relevance is (anywhere + in_passage)⁴ × score²; without, it is anywhere².

    `anywhere` is the share of the query that the whole text holds. The high power leaves only the hits that answer.
    """
    tokens, strong = corpus.tokens, ~texts.is_weak
    rarity = np.maximum(_AS_COMMON_AS_THE - corpus.words.frequency[corpus.query_words], 1.0)
    query_word = np.maximum(corpus.in_query.take(corpus.word), corpus.in_query.take(corpus.written))
    shares = _shares(query_word, tokens.gap, tokens.text, tokens.in_title, rarity / max(1, rarity.sum()), corpus.size)
    anywhere, in_passage, in_title = shares
    says_a_word, prominence = anywhere > 0, np.zeros(corpus.size)
    if texts.score is not None and len(rarity) > 1:
        prominence = strong * (texts.score >= np.sort(texts.score)[-_BEST:][0]) * 1.0
    if not says_a_word.any():  # there is no query, or it was matched by meaning: every text is about the search
        return Weights(strong * 1.0, np.ones(corpus.size), np.ones(corpus.size), prominence)
    # A text with none of the words matched by a synonym, or in a part that was not read, unless its score says not.
    is_unseen_match = ~says_a_word & (True if texts.score is None else texts.score >= texts.score[says_a_word].min())
    shares[:, is_unseen_match] = shares[:, says_a_word].mean(axis=1, keepdims=True)
    if texts.score is None:  # every word may be required, so only a word that a text lacks counts against it
        closeness = anywhere
    else:
        closeness = np.square(anywhere + in_passage) * (texts.score if len(rarity) > 1 else 1.0)
    relevance = np.square(closeness) * strong
    return Weights(relevance / max(relevance.max(), 1e-9), in_passage, in_title, prominence)


@kernel
def _shares(query_word: Ints, gap: Ints, text: Ints, in_title: Ints, rarity: Floats, texts: int) -> Floats:
    """[3, text]: the share of the query in a whole text, in its title with two adjacent sentences, and in its title."""
    shares, end = np.zeros((3, texts)), 0
    for t in range(texts):
        everywhere = title = sentence = previous = 0  # sets of the query's words, as bits
        while end < len(text) and text[end] == t:
            if gap[end] >= SENTENCE:
                previous, sentence = sentence, 0
            if query_word[end] != NOT_IN_QUERY:
                bit = 1 << query_word[end]
                everywhere, sentence, title = everywhere | bit, sentence | bit, title | bit * in_title[end]
                shares[1, t] = max(shares[1, t], _share(title | sentence | previous, rarity))
            end += 1
        shares[0, t], shares[2, t] = _share(everywhere, rarity), _share(title, rarity)
    return shares


@step
def _share(words: int, rarity: Floats) -> float:
    total = 0.0
    for number in range(len(rarity)):
        total += rarity[number] * (words >> number & 1)
    return total
