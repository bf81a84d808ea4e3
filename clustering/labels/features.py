"""The numbers by which the ranker knows a candidate. Each means the same in any language and any index.

To add one, write a function here that is named for what it measures, with a docstring that says why that tells. It
gives a value for each candidate (see `evidence.py`), or one for the whole list. Then fit again, as docs/ranker.md says.
The trees only compare values, so a feature needs no logarithm, whose last bits would differ between processors.
"""

from collections.abc import Callable, Sequence

import numpy as np

from clustering.compiled import Floats, Ints
from clustering.labels.candidates import LONGEST
from clustering.labels.evidence import UNKNOWN, Evidence
from clustering.profile.table import Table
from clustering.text import usage
from clustering.text.lexicon import CALENDAR, LINK, NUMBER, QUERY, VAGUE
from clustering.text.tokens import BOUND, DIGIT, FIELD, HYPHEN, NOTHING, SENTENCE, UNSPACED, UPPER
from clustering.vectors.embeddings import EXACT

Values = Floats | Ints | float
Feature = Callable[[Evidence], Values]

FEATURES: dict[str, Feature] = {}

# The fit lets these move a score only one way, which keeps it sound on lists that are unlike the graded ones.
ONLY_LOWER = {"same_word_before", "same_word_after", "same_word_past_link", "cuts_compound", "cuts_name", "word_after"}
ONLY_LOWER |= {"used_as_verb", "ends_in_verb_or_adjective", "starts_with_verb", "calendar_words", "after_number"}
ONLY_LOWER |= {"in_boilerplate", "in_title_tail", "before_colon", "vague_ends", "rarest_word_frequency"}
ONLY_LOWER |= {"inner_verbs_and_articles"}
ONLY_RAISE = {"holders", "holders_relevance", "holders_passage", "in_titles", "closes_clause", "lift_over_index"}


def feature(function: Feature) -> Feature:
    FEATURES[function.__name__] = function
    return function


def from_profile(function: Callable[[Evidence, Table], Values]) -> Callable[[Evidence, Table], Values]:
    """Register a feature that is unknown without a profile."""
    FEATURES[function.__name__] = lambda evidence: function(evidence, evidence.profile) if evidence.profile else UNKNOWN
    return function


def describe(evidence: Evidence, names: Sequence[str]) -> Floats:
    """[feature, candidate]"""
    values = np.empty((len(names), evidence.candidates.size), np.float32)
    for row, name in enumerate(names):
        values[row] = FEATURES[name](evidence)
    return values


# The phrase itself.


@feature
def own_words(evidence: Evidence) -> Values:
    """Two words mostly say more than one, and four are mostly a piece of a sentence."""
    return evidence.count(evidence.is_own)


@feature
def query_words(evidence: Evidence) -> Values:
    """With a word of the search, a phrase is a kind of what was searched for: "back pain"."""
    return evidence.count(evidence.phrase_role == QUERY)


@feature
def ends_in_query_word(evidence: Evidence) -> Values:
    """In many languages the last word is the noun, so such a phrase is a kind of what was searched for."""
    return (evidence.phrase_role[:, -1] == QUERY) * 1.0


@feature
def linking_words(evidence: Evidence) -> Values:
    """Few names have an "of" or an "and" in them."""
    is_inner = evidence.phrase_token > evidence.phrase_token[:, :1]
    return evidence.count((evidence.phrase_role == LINK) | (evidence.has_particle[evidence.phrase_token] & is_inner))


@feature
def numbers(evidence: Evidence) -> Values:
    """A digit makes a model's name, or else an id."""
    corpus = evidence.corpus
    return evidence.count(
        (evidence.phrase_role == NUMBER)
        | (corpus.characters.kinds[corpus.tokens.end[evidence.phrase_token] - 1] == DIGIT)
    )


@feature
def calendar_words(evidence: Evidence) -> Values:
    """A month or a day says when, not what."""
    return evidence.count(evidence.corpus.words.traits[evidence.phrase_word] & CALENDAR > 0)


@feature
def characters(evidence: Evidence) -> Values:
    """Short ones are often initials that mean nothing, and long ones pieces of a sentence."""
    tokens = evidence.corpus.tokens
    return tokens.end[evidence.phrase_token[:, -1]] - tokens.start[evidence.phrase_token[:, 0]]


@feature
def longest_word(evidence: Evidence) -> Values:
    """A long word tends to be a term of the trade."""
    tokens = evidence.corpus.tokens
    return evidence.most((tokens.end - tokens.start)[evidence.phrase_token])


@feature
def unspaced_script(evidence: Evidence) -> Values:
    """In Chinese, Japanese and Korean, lengths and neighbours mean something else."""
    corpus = evidence.corpus
    return (corpus.characters.kinds[corpus.tokens.start[evidence.phrase_token[:, 0]]] == UNSPACED) * 1.0


@feature
def rarest_word_frequency(evidence: Evidence) -> Values:
    """A phrase of everyday words says little: "differences" against "lidocaine"."""
    return evidence.least(evidence.corpus.words.frequency[evidence.phrase_word])


@feature
def commonest_word_frequency(evidence: Evidence) -> Values:
    """One everyday word can spoil a phrase: "severe angina"."""
    return evidence.most(evidence.corpus.words.frequency[evidence.phrase_word])


@feature
def ends_in_noun(evidence: Evidence) -> Values:
    """A label names a thing. Only English and Russian have a lexicon for this and the next two."""
    return evidence.at_last(evidence.token_part_of_speech == usage.NOUN)


@feature
def ends_in_verb_or_adjective(evidence: Evidence) -> Values:
    """Such a phrase is a piece of a clause, or half a name."""
    return evidence.at_last(
        (evidence.token_part_of_speech >= usage.ADJECTIVE) & (evidence.token_part_of_speech <= usage.VERB)
    )


@feature
def starts_with_verb(evidence: Evidence) -> Values:
    """Such a phrase is an instruction: "Create a branch"."""
    return evidence.at_first(
        (evidence.token_part_of_speech == usage.BARE_VERB)
        | (evidence.token_part_of_speech == usage.VERB)
        | (evidence.token_part_of_speech == usage.GERUND)
    )


@feature
def inner_verbs_and_articles(evidence: Evidence) -> Values:
    """With one of those after its first word, a phrase is a clause: "tyre kept the van"."""
    part = evidence.corpus.words.part_of_speech[evidence.phrase_word]
    return evidence.count(
        ((part == usage.VERB) | (part == usage.ARTICLE)) & (evidence.phrase_token > evidence.phrase_token[:, :1])
    )


@feature
def vague_ends(evidence: Evidence) -> Values:
    """A word such as "see" or "using" at either end is left over from the sentence, unless a name binds it."""
    is_loose = (evidence.corpus.role == VAGUE) & (evidence.corpus.tokens.capital == 0)
    is_bound = evidence.corpus.tokens.gap == BOUND
    return evidence.at_first(is_loose & ~np.append(is_bound[1:], False)) + evidence.at_last(is_loose & ~is_bound)


# How the hits write it.


@feature
def capital_in_sentence(evidence: Evidence) -> Values:
    """A capital in mid-sentence makes a name."""
    tokens = evidence.corpus.tokens
    inside = (tokens.gap < SENTENCE) & (tokens.in_title == 0)
    share = evidence.at_last(inside)
    return np.where(share > 0, evidence.at_last(inside & (tokens.capital > 0)) / np.maximum(share, 1e-6), UNKNOWN)


@feature
def starts_with_capital(evidence: Evidence) -> Values:
    """In German, what starts without one is no noun."""
    return evidence.at_first(evidence.corpus.tokens.capital > 0)


@feature
def ends_with_capital(evidence: Evidence) -> Values:
    """If only the first word has one, it may just open a sentence."""
    return evidence.at_last(evidence.corpus.tokens.capital > 0)


@feature
def all_capitals(evidence: Evidence) -> Values:
    """A word in capitals is an acronym, a heading or a slug."""
    corpus = evidence.corpus
    return evidence.at_last(corpus.characters.kinds.take(corpus.tokens.end - 1) == UPPER)


@feature
def list_capitals(evidence: Evidence) -> Values:
    """Where most words have a capital, as in German or in a catalogue, it says less."""
    return np.count_nonzero(evidence.is_content & (evidence.corpus.tokens.capital > 0)) / np.count_nonzero(
        evidence.is_content
    )


@feature
def same_inflection(evidence: Evidence) -> Values:
    """A name keeps its form, where a verb or an adjective has many."""
    return evidence.sameness(evidence.corpus.word, evidence.candidates.last)


@feature
def opens_clause(evidence: Evidence) -> Values:
    """What follows punctuation lacks no beginning."""
    return evidence.at_first(~evidence.continues_clause)


@feature
def closes_clause(evidence: Evidence) -> Values:
    """What punctuation follows lacks no end."""
    return evidence.at_last(np.append(~evidence.continues_clause[1:], True))


@feature
def opens_field(evidence: Evidence) -> Values:
    """A title starts with its subject, but a body with a place or a sender."""
    tokens = evidence.corpus.tokens
    return evidence.at_first((tokens.gap == FIELD) & (tokens.in_title == 0))


@feature
def fills_line(evidence: Evidence) -> Values:
    """Alone on a line of a body, it is a heading or a signature. Alone in a value, it is a tag."""
    tokens = evidence.corpus.tokens
    before, after = tokens.gap[evidence.candidates.first], np.append(tokens.gap[1:], FIELD)[evidence.candidates.last]
    is_alone = (np.minimum(before, after) >= SENTENCE) & (tokens.in_title[evidence.candidates.first] == 0)
    return (
        np.add.reduceat(
            is_alone * np.where(np.minimum(before, after) == FIELD, -1.0, 1.0), evidence.candidates.bounds[:-1]
        )
        / evidence.times
    )


@feature
def before_colon(evidence: Evidence) -> Values:
    """What stands before a colon is often a form's heading."""
    corpus = evidence.corpus
    return evidence.at_last(corpus.characters.points.take(corpus.tokens.end) == ord(":"))


@feature
def word_before(evidence: Evidence) -> Values:
    """If a content word always stands before it, it is the end of something longer."""
    return evidence.at_first(evidence.is_joined)


@feature
def word_after(evidence: Evidence) -> Values:
    """If a content word always follows, it only modifies that word: "femoral"."""
    return evidence.after(evidence.is_joined)


@feature
def same_word_before(evidence: Evidence) -> Values:
    """Half a name: "Russell diagram" always follows "Hertzsprung"."""
    terms = np.where(np.append(evidence.is_joined[1:], False), evidence.corpus.term, -1)
    return evidence.sameness(terms, evidence.candidates.first - 1)


@feature
def same_word_after(evidence: Evidence) -> Values:
    """Half a name: "Buenos" is always followed by "Aires"."""
    return evidence.sameness(np.where(evidence.is_joined, evidence.corpus.term, -1), evidence.candidates.last + 1)


@feature
def same_word_past_link(evidence: Evidence) -> Values:
    """Half a name: "Bank" may always go on with "of England", and "England" always follow "Bank of"."""
    terms = np.where(evidence.is_content, evidence.corpus.term, -1)
    is_link = (
        (evidence.corpus.role == LINK) & evidence.continues_clause & np.append(evidence.continues_clause[1:], False)
    )
    after = evidence.sameness(np.where(is_link, np.roll(terms, -1), -1), evidence.candidates.last + 1)
    return np.maximum(after, evidence.sameness(np.where(is_link, np.roll(terms, 1), -1), evidence.candidates.first - 1))


@feature
def cuts_compound(evidence: Evidence) -> Values:
    """A hyphen, or no space at all, ties it to a neighbour."""
    gap = evidence.corpus.tokens.gap
    is_tied = (gap == BOUND) | (gap == HYPHEN) | ((gap == NOTHING) & evidence.is_joined)
    return evidence.at_first(is_tied) + evidence.after(is_tied)


@feature
def cuts_name(evidence: Evidence) -> Values:
    """A neighbour has a capital too, as "Calvin" has after "John"."""
    tokens = evidence.corpus.tokens
    is_capital = (tokens.capital > 0) & (tokens.in_title == 0)
    goes_on = evidence.is_joined & is_capital & np.append(False, is_capital[:-1])
    return evidence.at_first(goes_on) + evidence.after(goes_on)


@feature
def beside_query_word(evidence: Evidence) -> Values:
    """It is then half of a kind of what was searched for: "back" of "back pain"."""
    is_query = evidence.corpus.role == QUERY
    return evidence.before(is_query) + evidence.after(is_query)


@feature
def after_number(evidence: Evidence) -> Values:
    """What mostly follows a number is a unit."""
    corpus = evidence.corpus
    return evidence.before(corpus.characters.kinds.take(corpus.tokens.start) == DIGIT)


@feature
def after_link(evidence: Evidence) -> Values:
    """A noun follows "of", "the" or "in"."""
    return evidence.before((evidence.corpus.role == LINK) | (evidence.token_part_of_speech == usage.ARTICLE))


@feature
def before_link(evidence: Evidence) -> Values:
    """A word that needs an "of" says nothing alone: "effects", "number"."""
    return evidence.after(evidence.corpus.role == LINK)


@feature
def used_as_verb(evidence: Evidence) -> Values:
    """It follows "we" or "can", or an article follows it."""
    return evidence.before(evidence.token_part_of_speech == usage.BEFORE_VERB) + evidence.after(
        evidence.token_part_of_speech == usage.ARTICLE
    )


@feature
def binds_rarest_word(evidence: Evidence) -> Values:
    """The share of its rarest word's uses that are in it. A set phrase has most of them."""
    uses = np.bincount(evidence.corpus.term)[evidence.corpus.term[evidence.phrase_token]]
    return evidence.times / evidence.least(uses, evidence.is_in_phrase)


@feature
def binds_commonest_word(evidence: Evidence) -> Values:
    """The share of its commonest word's uses that are in it. Only a name has most of those."""
    uses = np.bincount(evidence.corpus.term)[evidence.corpus.term[evidence.phrase_token]]
    return evidence.times / evidence.most(uses)


@feature
def in_stock_sentence(evidence: Evidence) -> Values:
    """Other hits have the same long sentence, so it is one writer's wording, or a form's."""
    return evidence.at_first(evidence.repeats.repeated >= LONGEST)


@feature
def in_title_tail(evidence: Evidence) -> Values:
    """The last part of a title is often the site's name."""
    return evidence.at_first(evidence.repeats.title_tail)


@feature
def in_boilerplate(evidence: Evidence) -> Values:
    """Its words also stand in greetings, datelines or footers."""
    term = evidence.corpus.term
    return evidence.most(
        (np.bincount(term, evidence.repeats.boilerplate) / np.bincount(term).clip(1))[term[evidence.phrase_token]]
    )


# The hits that hold it.


@feature
def holders(evidence: Evidence) -> Values:
    """A few hits share a phrase by chance. Copies count once."""
    return evidence.candidates.over_holders(evidence.repeats.independence)


@feature
def copies(evidence: Evidence) -> Values:
    """Its holders are copies of each other: one writer's words if they are long, and a common answer if short."""
    return evidence.of_holders(evidence.repeats.near_copies)


@feature
def fills_text(evidence: Evidence) -> Values:
    """It is most of what its holders say, as in a short answer or a subject line."""
    lengths = evidence.of_holders(np.bincount(evidence.corpus.tokens.text, minlength=evidence.corpus.size))
    return (evidence.phrase_token[:, -1] - evidence.phrase_token[:, 0] + 1) / lengths


@feature
def weighted_share(evidence: Evidence) -> Values:
    """A main aspect is in many of the hits that are about the search, and a word of the genre in nearly all."""
    return evidence.weighted_share


@feature
def holders_relevance(evidence: Evidence) -> Values:
    """If the poor matches hold it as often as the good ones, it describes the index."""
    return evidence.of_holders(evidence.query_match.relevance) / (evidence.query_match.relevance.mean() + 1e-9)


@feature
def holders_passage(evidence: Evidence) -> Values:
    """Its holders have the search's words close together, so they answer it."""
    return evidence.of_holders(evidence.query_match.in_passage)


@feature
def holders_title(evidence: Evidence) -> Values:
    """Its holders' titles have the search's words, so they are about it."""
    return evidence.of_holders(evidence.query_match.in_title)


@feature
def in_titles(evidence: Evidence) -> Values:
    """A title names its subject."""
    return evidence.at_first(evidence.corpus.tokens.in_title > 0)


@feature
def repeats_in_holder(evidence: Evidence) -> Values:
    """A text says its subject again and again, and a stock word once."""
    return evidence.times / evidence.document_frequency


@feature
def place_in_text(evidence: Evidence) -> Values:
    """The subject comes early, and politeness last."""
    found, text_starts = (
        evidence.candidates,
        np.searchsorted(evidence.corpus.tokens.text, np.arange(evidence.corpus.size + 1)),
    )
    places = (found.first - text_starts[found.text]) / np.diff(text_starts)[found.text]
    return np.add.reduceat(places, found.bounds[:-1]) / evidence.times


# Meaning.


@feature
def longest_vector(evidence: Evidence) -> Values:
    """The built-in model gives a word that says little a short vector."""
    return evidence.most(evidence.vector_lengths) if evidence.knows_the_words else UNKNOWN


@feature
def shortest_vector(evidence: Evidence) -> Values:
    """One word with a short vector can spoil a phrase."""
    return evidence.least(evidence.vector_lengths) if evidence.knows_the_words else UNKNOWN


@feature
def cosine_to_everyday(evidence: Evidence) -> Values:
    """A dull word points the way of the average word."""
    return evidence.vectors @ evidence.everyday_vector / EXACT**2 if evidence.knows_the_words else UNKNOWN


@feature
def cosine_to_query(evidence: Evidence) -> Values:
    """What is far from the search is off the subject, and what is very near only repeats it."""
    return evidence.vectors @ evidence.query_vector / EXACT**2 if len(evidence.corpus.query_words) else UNKNOWN


@feature
def cosine_to_list(evidence: Evidence) -> Values:
    """A main aspect is near to what the good hits are about."""
    return evidence.cosines_to_mean(evidence.text_weight)


@feature
def cosine_to_holders(evidence: Evidence) -> Values:
    """A label should say what its holders are about, more than it does for the others."""
    return evidence.against_holders[0] / evidence.document_frequency - evidence.cosines_to_mean(
        np.ones(evidence.corpus.size)
    )


@feature
def holders_near_query(evidence: Evidence) -> Values:
    """A click should lead to hits that are about the search."""
    if not len(evidence.corpus.query_words):
        return UNKNOWN
    cosines = evidence.similarity.gists @ evidence.query_vector / EXACT**2
    return evidence.of_holders(cosines) - np.sort(cosines)[-10:].mean()


@feature
def holders_alike(evidence: Evidence) -> Values:
    """The holders of a dull word have nothing else in common."""
    square, count, total = (
        evidence.against_holders[1],
        evidence.document_frequency,
        evidence.similarity.gists.sum(axis=0).astype(float),
    )
    usual = (total @ total / EXACT**2 - evidence.corpus.size) / max(
        1, evidence.corpus.size * (evidence.corpus.size - 1)
    )
    return np.where(count > 1, (square - count) / np.maximum(1, count * (count - 1)) - usual, UNKNOWN)


# The search.


@feature
def search_words(evidence: Evidence) -> Values:
    """A question leaves less room for labels than one word does."""
    return max(1, len(evidence.corpus.query_words))


@feature
def answerability(evidence: Evidence) -> Values:
    """If even the best hits lack the search's words, no label is about it."""
    return evidence.query_match.answerability


@feature
def text_length(evidence: Evidence) -> Values:
    """In short texts any shared word is likely to be the subject."""
    return len(evidence.corpus.term) / evidence.corpus.size


# The whole index.


@from_profile
def index_share(evidence: Evidence, profile: Table) -> Values:
    """What many documents hold is a word of the genre."""
    return profile.counts["holders"][evidence.whole_row] / profile.documents


@from_profile
def lift_over_index(evidence: Evidence, profile: Table) -> Values:
    """What the hits hold far more often than the index does is about this search."""
    return evidence.weighted_share * profile.documents / (profile.counts["holders"][evidence.whole_row] + 2)


@from_profile
def rarest_word_index_share(evidence: Evidence, profile: Table) -> Values:
    """A phrase of the collection's stock words says little."""
    return evidence.least(profile.counts["holders"][evidence.word_rows]) / profile.documents


@from_profile
def index_repeats(evidence: Evidence, profile: Table) -> Values:
    """A document says its subject again and again."""
    return profile.repeats(evidence.whole_row)


@from_profile
def most_repeated_word(evidence: Evidence, profile: Table) -> Values:
    """One word that documents repeat can make a phrase a subject."""
    return evidence.most(profile.repeats(evidence.word_rows))


@from_profile
def least_repeated_word(evidence: Evidence, profile: Table) -> Values:
    """One word that documents say only in passing can spoil a phrase."""
    return evidence.least(profile.repeats(evidence.word_rows))


@from_profile
def index_in_titles(evidence: Evidence, profile: Table) -> Values:
    """Titles name subjects."""
    return profile.in_titles(evidence.whole_row)


@from_profile
def word_least_in_titles(evidence: Evidence, profile: Table) -> Values:
    """A word that titles avoid is no part of a subject's name."""
    return evidence.least(profile.in_titles(evidence.word_rows))


@from_profile
def index_binds_word(evidence: Evidence, profile: Table) -> Values:
    """The share of its rarest word's uses that are in it. A set phrase has most of them."""
    times = profile.counts["times"]
    return times[evidence.whole_row] / (
        evidence.least(times[evidence.word_rows], evidence.is_in_phrase & (evidence.phrase_role < LINK)) + 1
    )


@from_profile
def index_word_before(evidence: Evidence, profile: Table) -> Values:
    """It is mostly the end of something longer."""
    return evidence.rate(evidence.start_row, "led")


@from_profile
def index_word_after(evidence: Evidence, profile: Table) -> Values:
    """It is mostly the start of something longer."""
    return evidence.rate(evidence.end_row, "followed")
