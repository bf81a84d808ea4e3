"""The constants that depend on how far the embedding model can be trusted with a list."""

from typing import NamedTuple

from clustering.text.terms import Corpus
from clustering.vectors.embeddings import Model


class Joining(NamedTuple):
    """The weights that make up the bond between two heaps, and how strong it must be to join them.

    A ratio is how alike the heaps are to each other, over how alike each is inside. Unlike the algorithms'
    calibrated cosines, it does not depend on the rest of the list, so it can tell that a list has one subject.
    """

    threshold: float
    smoothed: float = 0.0  # their mean smoothed cosine, less a part of the list's
    meaning: float = 0.0  # their mean cosine by meaning
    words_ratio: float = 0.0
    meaning_ratio: float = 0.0
    size: float = 0.0  # a penalty: two large heaps need more in common than a crumb and a heap


class Profile(NamedTuple):
    rarity: float  # the power of the inverse document frequency in a term's weight
    meaning_share: float  # of the relation; the rest is shared terms
    centring: float  # how much of the list's mean vector is taken from each text's
    pull: float  # what its neighbours weigh together in smoothing the average text, against 1 for itself
    midpoint: float  # the z-score of a cosine that the ants perceive as "medium"
    joining: Joining
    loosest: float  # a heap whose members' nearest partners are, on average, less near than this is mere chance
    closeness: float  # the power, in a label's merit, of how close its meaning is to the topic's
    substance: float  # and of the length of its vector: models give short ones to words that say little


# The built-in model on English. Its cosines mean something in themselves: unrelated texts are near 0.
ENGLISH = Profile(
    rarity=1.3,
    meaning_share=0.6,
    centring=0.27,
    pull=1.1,
    midpoint=0.42,
    joining=Joining(0.86, smoothed=1.0, meaning=0.5, words_ratio=0.77, meaning_ratio=0.45, size=0.2),
    loosest=0.19,
    closeness=1.5,
    substance=0.95,
)

# The built-in model on other languages, which it sees as mere letters. All texts look much alike to it.
FOREIGN = Profile(
    rarity=0.55,
    meaning_share=0.3,
    centring=0.74,
    pull=1.2,
    midpoint=0.28,
    joining=Joining(0.68, smoothed=1.0, words_ratio=0.58, size=0.14),
    loosest=0.08,
    closeness=0.3,
    substance=0.0,
)

# A model of the user's. It knows the language, but the scale of its cosines is unknown, so only differences count.
CUSTOM = Profile(
    rarity=0.45,
    meaning_share=0.3,
    centring=0.78,
    pull=1.3,
    midpoint=0.42,
    joining=Joining(0.64, smoothed=1.0, words_ratio=0.7, size=0.15),
    loosest=0.08,
    closeness=1.0,
    substance=0.0,
)


def choose(corpus: Corpus, model: Model) -> Profile:
    if not model.built_in:
        return CUSTOM
    return ENGLISH if 3 * [language.code for language in corpus.languages].count("en") >= corpus.size - 1 else FOREIGN
