"""Labels for a caller who selects by the phrase itself, so that only its holders count."""

import numpy as np

from clustering.compiled import Flags
from clustering.topics import candidates
from clustering.topics.candidates import Candidates
from clustering.topics.material import Material
from clustering.topics.spelling import Speller
from clustering.vectors.embeddings import EXACT


def choose(material: Material, count: int) -> list[str]:
    """The vocabulary's names, and then phrases that cover the hits and differ in meaning, the most telling first."""
    names, phrases = list(material.names.offered(material.all_copies)), material.phrases
    # The larger of two kinds of log line may fill most of a list. The caller's counts tell if it is too broad.
    if not len(chosen := candidates.commonest(material, material.tuning.nearly_all)):
        return names
    found = candidates.describe(chosen, material)
    # A key has no members but its holders, so dull words would win by their cover. Merit must count for more.
    merit = found.merit**2 * phrases.form[chosen]

    speller, everything = Speller(material.corpus, material.names.labels), np.ones(material.corpus.size, bool)
    labels: dict[str, float] = {}
    worth, weight, holds = merit.copy(), material.copies.astype(float), found.holds.astype(float)
    while len(labels) < count and worth.any():
        row = int((worth * np.sqrt(holds @ weight)).argmax())
        worth[row] = 0
        if label := speller.take(phrases.spans(chosen[row], everything)):
            labels[label] = merit[row]
            worth[_say_the_same(found, row, material.tuning.same_meaning)] = 0
            weight[found.holds[row]] /= 4  # so a second key for the same hits is worth half
    return names + sorted(labels, key=lambda label: -labels[label])


def _say_the_same(found: Candidates, row: int, same_meaning: float) -> Flags:
    """One has all the other's words, or they are synonyms. Those that share a word are alike for that reason alone."""
    own, sizes = found.terms[row][found.terms[row] >= 0], (found.terms >= 0).sum(axis=1)
    shared = (found.terms[..., None] == own).any(axis=2).sum(axis=1)
    synonyms = found.vectors @ found.vectors[row] >= same_meaning * EXACT**2
    same: Flags = np.where(shared > 0, shared >= np.minimum(sizes, len(own)), synonyms)
    return same
