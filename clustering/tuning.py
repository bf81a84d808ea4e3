"""Every constant that was chosen by measuring topics. `bench/tune.py` tunes them.

The defaults are for the built-in model on English. Limits, costs and the papers' own constants stay beside their code.
"""

from dataclasses import astuple, dataclass, fields, replace
from functools import cached_property
from typing import cast

import numpy as np


@dataclass(frozen=True)
class Tuning:
    # What a token weighs in its text, against 1 for a plain word of a snippet (vectors/similarity.py).
    title_weight: float = 1.5
    capital_weight: float = 1.25
    vague_weight: float = 0.25
    title_tail_weight: float = 0.5  # a later part of a title is often the site's name
    repeat_damping: float = 0.3  # a sentence that several texts share weighs its length to the minus this power
    pair_weight: float = 1.1  # two neighbouring tokens are a term too
    character_weight: float = 2.0  # and so is each character of a Chinese word
    rarity: float = 1.3  # the power of the inverse document frequency
    unshared_length: float = 0.17  # how much a term that no other text has adds to its text's length
    unshared_meaning: float = 0.55  # and to its meaning

    # The relation that the ants perceive (vectors/relation.py, algorithms/ants.py).
    meaning_share: float = 0.6  # the rest is shared terms
    centring: float = 0.27  # how much of the list's mean vector is taken from each text's
    pull: float = 1.1  # what its neighbours weigh together in smoothing the average text, against 1 for itself
    background: float = 0.7  # the share of the first non-neighbour's cosine that is taken off each neighbour's
    stray: float = 0.43  # a stray's three nearest are less near than this share of the median text's
    midpoint: float = 0.45  # the z-score of a cosine that an ant perceives as "medium"

    # The bond that joins two heaps into one subject (algorithms/subjects.py). It starts from their smoothed cosine.
    # A ratio is how alike the heaps are to each other, over how alike each is inside.
    bond_needed: float = 0.86
    bond_meaning: float = 0.5
    bond_words_ratio: float = 0.77
    bond_meaning_ratio: float = 0.45
    bond_size: float = 0.2  # a penalty: two large heaps need more in common than a crumb and a heap
    bond_short: float = 70.0  # a shorter list counts as having this many texts, so that a pair in it is a crumb
    bond_few: float = 0.15  # and its heaps need a weaker bond, as few texts have few words in common
    bond_list: float = 0.27  # the part of the list's mean smoothed cosine that does not count
    bond_length: float = 0.2  # a long list has room for more subjects, so its heaps need a stronger bond

    # Who belongs to a subject. A text's fit is its mean cosine to the members, over theirs to each other.
    admit: float = 0.22  # the fit at which a stray joins the subject that suits it best
    overlap: float = 0.62  # the fit at which a text also joins any other,
    rival: float = 0.8  # if it is nearly as near to that one as to its nearest
    loosest: float = 0.19  # a heap whose members' nearest partners are less near than this is mere chance

    # How much one occurrence of a phrase looks like a name for something (topics/phrases.py). These are factors.
    boost: float = 1.8  # for a second word, and for capitals where a common word would have none
    flaw: float = 0.5  # such as being cut from a longer phrase, or ending in a word such as "new"
    grave_flaw: float = 0.15  # such as being a verb, an adjective, half of a name, or a site's name

    # A phrase's merit as a label (topics/candidates.py) is the mean of those factors, times these to their powers.
    aboutness: float = 0.7  # how near it is to the texts that hold it
    gathered: float = 0.4  # how far the ants put its holders together
    ubiquitous: float = 0.3  # a factor, if more than `largest` of the texts have its words: "pain patients"
    bland: float = 0.6  # a factor for each Zipf unit by which it is blander than `bland_from` (topics/blandness.py)
    bland_from: float = 4.0
    bland_length: float = 5.0  # the units that a word gains when its vector is shorter by a factor of e,
    bland_direction: float = 14.0  # and for its cosine to the everyday words
    bland_name: float = 0.5  # the share of that which counts for a name
    bland_kind: float = 0.3  # and for a kind of what was searched for: "back pain"
    dull: float = 3.0  # with a profile: the units for each factor of e by which it is less likely to be telling
    blandest_key: float = 1.25  # by more units than this, it is no key phrase
    chance: float = 5.0  # a few texts fit a phrase by chance, so the merit is halved at this many holders
    least_form: float = 0.08  # a phrase of poorer form is never a label
    form_power: float = 0.55
    least_merit: float = 0.07  # below this share of the best phrase's merit, one is not offered, even if there is room

    # How near a phrase is to a text: their cosine by meaning, and these.
    near_meaning: float = 1.0
    near_query: float = 0.7  # what the query's words weigh in the phrase's meaning
    near_said: float = 0.18  # how prominently the text holds it
    near_heap: float = 0.45  # the share of the text's heap mates that hold it

    # A text that lacks a label joins its topic if it is as near to it as the holders are on average
    # (topics/members.py). In two cases, a share of that mean is enough.
    worded_bar: float = 0.2  # if it has all the label's words, apart
    adoption_bar: float = 0.26  # if it is in no other topic
    least_usual: float = 0.2  # the holders' mean counts as at least this, or a dull label would take in anything

    # Choosing the labels (topics/choosing.py).
    largest: float = 0.4  # the share of the list that a phrase's topic may hold
    narrowing: float = 0.1  # the power of log2(hits / topic's size)
    doubt: float = 0.07  # a reader's odds on a label fall by e when it is this much less near
    cover: float = 0.5  # what being in a topic at all is worth, against being found there
    same_meaning: float = 0.5  # the cosine from which two labels say the same
    same_hits: float = 0.55  # and the Jaccard index from which two topics are the same

    # A subject's label (topics/whole_subjects.py): the powers of these shares, and of its nearness to the subject.
    recall: float = 0.8  # the share of the subject's texts that hold it
    closeness: float = 1.5
    subject_bland: float = 0.17  # its merit falls by e to this power for each unit of blandness
    own_label: float = 0.8  # if it has this share of its label's holders, it also takes those of other subjects
    minor_fit: float = 0.42  # the F1 that its label needs if a subject is small, and so may be chance
    # A subject stays whole if the share of its texts that say its label, plus these, reaches `whole_needed`.
    whole_needed: float = 2.15
    whole_separate: float = 1.3  # that share again, as far as the subject has nothing to do with the rest
    whole_apart: float = 2.4  # how much nearer its texts are to each other than to the rest
    whole_unrelated: float = 1.7  # how little the list's texts have in common, as after an ambiguous search
    related_from: float = 0.24  # the mean cosine from which they have one subject
    whole_terse: float = 1.0  # how short its texts are: a short text cannot be expected to say the label
    wordy_from: float = 22.0  # the content words from which a text is not short
    whole_size: float = 1.6  # a penalty, if they are not short: by how much its share is above `largest`
    least_said: float = 1.2  # the share that a large part of an ordinary search needs anyway; above 1, it is split
    whole_bland: float = 0.25  # and what it needs more for each unit of its label's blandness

    @cached_property
    def record(self) -> "Tuning":
        """The same values as one numpy record, which a kernel takes in at once and reads by the same names."""
        return cast(Tuning, np.array([astuple(self)], [(field.name, "f8") for field in fields(self)])[0])


ENGLISH = Tuning()

# The built-in model on other languages, which it sees as mere letters. All texts look much alike to it.
FOREIGN = replace(
    ENGLISH,
    vague_weight=0.8,
    bland_from=4.2,
    bland_length=0.0,
    bland_direction=0.0,
    rarity=0.55,
    meaning_share=0.3,
    centring=0.74,
    pull=1.2,
    midpoint=0.28,
    bond_needed=0.68,
    bond_meaning=0.0,
    bond_words_ratio=0.58,
    bond_meaning_ratio=0.0,
    bond_size=0.14,
    bond_few=0.0,
    loosest=0.08,
    near_meaning=0.3,
    closeness=0.3,
    same_meaning=0.95,
    whole_needed=1.25,
    whole_apart=1.6,
    whole_unrelated=0.0,
    adoption_bar=0.35,
    whole_terse=1.3,
    whole_size=0.6,
    least_said=0.0,
    wordy_from=23.0,
    near_heap=0.36,
    gathered=0.5,
    least_merit=0.0,
    whole_bland=0.0,
)

# A model of the user's. It knows the language, but the scale of its cosines is unknown, so only differences count.
CUSTOM = replace(
    FOREIGN, rarity=0.45, midpoint=0.42, bond_needed=0.64, bond_words_ratio=0.7, near_meaning=1.0, closeness=1.0
)
