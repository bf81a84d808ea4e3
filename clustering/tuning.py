"""The constants that were chosen by measuring topics. `bench/tune.py` tunes them.

The defaults are for the built-in model on English. Limits, costs and the papers' own constants stay beside their code.
"""

from dataclasses import astuple, dataclass, fields, replace
from functools import cached_property
from typing import cast

import numpy as np


@dataclass(frozen=True)
class Tuning:
    # Shares and sizes that several stages use.
    nearly_all: float = 0.85  # a word that this share of the texts hold tells none from another
    short_list: int = 15  # with fewer hits, such shares mean little, and two hits can be a topic
    opening: float = 15.0  # a word that comes this many tokens into a text counts half as much as the first

    # What a token weighs in its text, against 1 for a plain word of a snippet (vectors/similarity.py).
    stress: float = 1.4  # in a title, or with a capital
    aside: float = 0.35  # a word such as "new", or in a later part of a title, which is often the site's name
    repeat_damping: float = 0.3  # a sentence that several texts share weighs its length to the minus this power
    character_weight: float = 2.0  # each character of a Chinese word is a term too
    rarity: float = 1.3  # the power of the inverse document frequency
    unshared: float = 0.45  # a term that no other text has

    # The cosine of two texts, and its smoothing (vectors/similarity.py, vectors/relation.py).
    centring: float = 0.27  # the share of the list's mean vector that is taken from each text's
    meaning_share: float = 0.6  # the rest of the cosine is by shared terms
    neighbours: int = 8  # that each text takes in
    rounds: int = 3  # in which it does so
    background: float = 0.7  # the share of the first non-neighbour's cosine that is taken off each neighbour's
    stray: float = 0.43  # the ants ignore a text whose nearest are less near than this share of the median text's

    # The ants (algorithms/ants.py).
    ants: int = 10
    steps: int = 20  # of each ant, for each text. With more, heaps grow past the point where they are pure
    new_heap: float = 0.02  # the probability that a loaded ant starts one
    midpoint: float = 0.45  # the z-score of a cosine that an ant perceives as "medium"
    width: float = 2.0  # the standard deviations from "very low" to "very high"

    # Subjects (algorithms/subjects.py). The bond of two heaps is the mean smoothed cosine of their texts, with these.
    bond_list: float = 0.27  # the share of the list's mean smoothed cosine that does not count
    bond_votes: float = 0.2  # the weight of the share of the ants that put their texts together
    bond_terms: float = 1.0  # and of their mean cosine by terms, over that inside each
    usual_terms: float = 0.12  # that cosine inside a heap of one
    bond_short: float = 19.0  # in a list of about this many texts or fewer, small heaps need less: they share few words
    bond_needed: float = 0.47  # the bond at which two heaps are one subject
    loosest: float = 0.06  # a subject whose texts have a lower mean cosine is mere chance
    admit: float = 0.22  # a stray joins the best subject if it has this share of that mean cosine to its texts
    overlap: float = 0.6  # and at this share any text also joins another, if that is
    nearly_as_near: float = 0.85  # this share as near as its own

    # Which candidates may be labels (labels/ranking.py).
    least_score: float = 0.33  # by the ranker, for a key
    least_topic_score: float = 0.3  # a topic of the top hits must also divide them, so it has less choice
    least_plain_score: float = 0.22  # for a key, if there are only a few candidates
    least_subject_score: float = 0.1  # for a whole subject, which the ants have shown to be a real group
    always_leads_on: float = 0.85  # the share of a phrase's occurrences that a noun follows, if it only modifies
    largest_key: float = 0.85  # the share of the texts that a key or a whole subject may hold
    least_relevance: float = 0.02  # of a text, against the best, for it to count as a holder

    # The selector (labels/selector.py). Its factors lower a candidate for each chosen label that is like it.
    keys_base: float = 0.05  # the share of the texts that a key is worth besides those that it holds
    topics_base: float = 0.0  # the same for a topic, which is there to divide the hits
    held_again: float = 0.1  # what a text is still worth once a label holds it
    same_word: float = 0.6  # the factor for a shared word,
    same_query_word: float = 0.95  # for a shared word of the query,
    keys_same_query_word: float = 0.85  # and the same among keys, which have more choice
    same_meaning: float = 0.75  # the cosine at which two labels are twins. The factor falls from 1 to 0
    near_meaning_span: float = 0.3  # over this much below it
    same_hits: float = 0.4  # the Jaccard index of two labels' texts, from which the factor falls
    other_language: float = 0.6  # the factor for a label that no text in the commonest language has
    least_new: float = 0.4  # a candidate is dropped when the product of its factors is less

    # How near a phrase is to a text is a sum with these weights (topics/nearness.py).
    near_meaning: float = 1.0  # their cosine by meaning
    near_said: float = 0.18  # how early and often the text says it
    near_heap: float = 1.1  # the share of the text's heap mates that say it

    # A text that lacks a label joins its topic if it is as near to it as the average holder (topics/members.py).
    least_usual: float = 0.2  # that mean counts as at least this, or a dull label would take in anything
    adoption_bar: float = 0.3  # this share of it is enough if the text has the words apart, or no other topic
    name_capitals: float = 0.85  # the share of its occurrences that have a capital, if it is a name
    own_word: float = 0.85  # the share of its holders that are in a subject, if the others may join that too

    # The sizes of topics (topics/assembly.py).
    least_closeness: float = 0.2  # the worth of a label that is no nearer to its holders than to other texts
    largest: float = 0.42  # the share of the list that a phrase's topic may hold
    largest_part: float = 0.7  # and the share of its parent that a subtopic may

    # Which subjects stay whole (`_needed` in topics/whole_subjects.py). The share that must say the label grows with
    whole_needed: float = 1.6  # this, for each content word of a usual text,
    whole_alike: float = 2.0  # times the mean cosine of the list's texts to this power
    half: float = 0.36  # a subject is two, if this share of it says not its label but
    unrelated: float = 0.25  # a phrase with less than this cosine to it

    @cached_property
    def for_keys(self) -> "Tuning":
        return replace(self, same_query_word=self.keys_same_query_word)

    @cached_property
    def record(self) -> "Tuning":
        """The same values as one numpy record, which a kernel takes in at once and reads by the same names."""
        return cast(Tuning, np.array([astuple(self)], [(field.name, "f8") for field in fields(self)])[0])


ENGLISH = Tuning()

# The built-in model on other languages, of which it sees only the spelling.
FOREIGN = replace(
    ENGLISH,
    aside=0.9,
    rarity=0.55,
    centring=0.74,
    meaning_share=0.3,
    bond_list=0.4,
    bond_terms=0.5,
    bond_needed=0.36,
    loosest=0.03,
    near_meaning=0.3,
    adoption_bar=0.36,
    same_meaning=1.0,
    unrelated=0.475,
    whole_needed=0.04,
    whole_alike=0.0,
)

# A model of the user's. It knows the language, but the scale of its cosines is unknown.
CUSTOM = replace(FOREIGN, near_meaning=1.0)
