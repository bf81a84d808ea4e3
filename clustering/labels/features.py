"""The numbers by which the ranker knows a candidate. Each means the same in any language and any index.

To add one, write a function here whose docstring says why it tells, and run `python -m bench.fit`. It gives a value for
each candidate, or one for the whole list. The trees only compare values, so their scale does not matter. Use no
logarithm or power: their last bits differ between processors, and replicas must agree.
"""

from collections.abc import Callable, Sequence

import numpy as np

from clustering.compiled import Floats, Ints
from clustering.labels.candidates import LONGEST
from clustering.labels.evidence import UNKNOWN, Evidence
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


def from_profile(function: Feature) -> Feature:
    """A feature that is unknown without a profile."""
    FEATURES[function.__name__] = lambda known: function(known) if known.profile else UNKNOWN
    return function


def describe(known: Evidence, names: Sequence[str]) -> Floats:
    """[feature, candidate]"""
    values = np.empty((len(names), known.candidates.size), np.float32)
    for row, name in enumerate(names):
        values[row] = FEATURES[name](known)
    return values


# The phrase itself.


@feature
def own_words(known: Evidence) -> Values:
    """Two words mostly say more than one, and four are mostly a piece of a sentence."""
    return known.count(known.is_own)


@feature
def query_words(known: Evidence) -> Values:
    """With a word of the search, a phrase is a kind of what was searched for: "back pain"."""
    return known.count(known.role == QUERY)


@feature
def ends_in_query_word(known: Evidence) -> Values:
    """The same, where the last word is the noun."""
    return (known.role[:, -1] == QUERY) * 1.0


@feature
def linking_words(known: Evidence) -> Values:
    """Few names have an "of" or an "and" in them."""
    is_inner = known.token > known.token[:, :1]
    return known.count((known.role == LINK) | (known.has_particle[known.token] & is_inner))


@feature
def numbers(known: Evidence) -> Values:
    """A digit makes a model's name, or else an id."""
    corpus = known.corpus
    return known.count((known.role == NUMBER) | (corpus.characters.kinds[corpus.tokens.end[known.token] - 1] == DIGIT))


@feature
def calendar_words(known: Evidence) -> Values:
    """A month or a day says when, not what."""
    return known.count(known.corpus.words.traits[known.word] & CALENDAR > 0)


@feature
def characters(known: Evidence) -> Values:
    """Short ones are often initials that mean nothing, and long ones pieces of a sentence."""
    tokens = known.corpus.tokens
    return tokens.end[known.token[:, -1]] - tokens.start[known.token[:, 0]]


@feature
def longest_word(known: Evidence) -> Values:
    """A long word tends to be a term of the trade."""
    tokens = known.corpus.tokens
    return known.most((tokens.end - tokens.start)[known.token])


@feature
def unspaced_script(known: Evidence) -> Values:
    """In Chinese, Japanese and Korean, lengths and neighbours mean something else."""
    corpus = known.corpus
    return (corpus.characters.kinds[corpus.tokens.start[known.token[:, 0]]] == UNSPACED) * 1.0


@feature
def rarest_word_frequency(known: Evidence) -> Values:
    """A phrase of everyday words says little: "differences" against "lidocaine"."""
    return known.least(known.corpus.words.frequency[known.word])


@feature
def commonest_word_frequency(known: Evidence) -> Values:
    """One everyday word can spoil a phrase: "severe angina"."""
    return known.most(known.corpus.words.frequency[known.word])


@feature
def ends_in_noun(known: Evidence) -> Values:
    """A label names a thing. Only English and Russian have a lexicon for this and the next two."""
    return known.at_last(known.part == usage.NOUN)


@feature
def ends_in_verb_or_adjective(known: Evidence) -> Values:
    """Such a phrase is a piece of a clause, or half a name."""
    return known.at_last((known.part >= usage.ADJECTIVE) & (known.part <= usage.VERB))


@feature
def starts_with_verb(known: Evidence) -> Values:
    """Such a phrase is an instruction: "Create a branch"."""
    return known.at_first((known.part == usage.BARE_VERB) | (known.part == usage.VERB) | (known.part == usage.GERUND))


@feature
def inner_verbs_and_articles(known: Evidence) -> Values:
    """With one of those after its first word, a phrase is a clause: "tyre kept the van"."""
    part = known.corpus.words.part[known.word]
    return known.count(((part == usage.VERB) | (part == usage.ARTICLE)) & (known.token > known.token[:, :1]))


@feature
def vague_ends(known: Evidence) -> Values:
    """A word such as "see" or "using" at either end is left over from the sentence, unless a name binds it."""
    is_loose = (known.corpus.role == VAGUE) & (known.corpus.tokens.capital == 0)
    is_bound = known.corpus.tokens.gap == BOUND
    return known.at_first(is_loose & ~np.append(is_bound[1:], False)) + known.at_last(is_loose & ~is_bound)


# How the hits write it.


@feature
def capital_in_sentence(known: Evidence) -> Values:
    """A capital in mid-sentence makes a name."""
    tokens = known.corpus.tokens
    inside = (tokens.gap < SENTENCE) & (tokens.in_title == 0)
    share = known.at_last(inside)
    return np.where(share > 0, known.at_last(inside & (tokens.capital > 0)) / np.maximum(share, 1e-6), UNKNOWN)


@feature
def starts_with_capital(known: Evidence) -> Values:
    """In German, what starts without one is no noun."""
    return known.at_first(known.corpus.tokens.capital > 0)


@feature
def ends_with_capital(known: Evidence) -> Values:
    """If only the first word has one, it may just open a sentence."""
    return known.at_last(known.corpus.tokens.capital > 0)


@feature
def all_capitals(known: Evidence) -> Values:
    """An acronym, a heading or a slug."""
    corpus = known.corpus
    return known.at_last(corpus.characters.kinds.take(corpus.tokens.end - 1) == UPPER)


@feature
def list_capitals(known: Evidence) -> Values:
    """Where most words have a capital, as in German or in a catalogue, it says less."""
    return np.count_nonzero(known.is_content & (known.corpus.tokens.capital > 0)) / np.count_nonzero(known.is_content)


@feature
def same_inflection(known: Evidence) -> Values:
    """A name keeps its form, where a verb or an adjective has many."""
    return known.sameness(known.corpus.word, known.candidates.last)


@feature
def opens_clause(known: Evidence) -> Values:
    """What follows punctuation lacks no beginning."""
    return known.at_first(~known.continues_clause)


@feature
def closes_clause(known: Evidence) -> Values:
    """What punctuation follows lacks no end."""
    return known.at_last(np.append(~known.continues_clause[1:], True))


@feature
def opens_field(known: Evidence) -> Values:
    """A title starts with its subject, but a body with a place or a sender."""
    tokens = known.corpus.tokens
    return known.at_first((tokens.gap == FIELD) & (tokens.in_title == 0))


@feature
def fills_line(known: Evidence) -> Values:
    """Alone on a line of a body, it is a heading or a signature. Alone in a value, it is a tag."""
    tokens = known.corpus.tokens
    before, after = tokens.gap[known.candidates.first], np.append(tokens.gap[1:], FIELD)[known.candidates.last]
    is_alone = (np.minimum(before, after) >= SENTENCE) & (tokens.in_title[known.candidates.first] == 0)
    return (
        np.add.reduceat(
            is_alone * np.where(np.minimum(before, after) == FIELD, -1.0, 1.0), known.candidates.bounds[:-1]
        )
        / known.times
    )


@feature
def before_colon(known: Evidence) -> Values:
    """A form's heading, such as "Steps to reproduce:"."""
    corpus = known.corpus
    return known.at_last(corpus.characters.points.take(corpus.tokens.end) == ord(":"))


@feature
def word_before(known: Evidence) -> Values:
    """If a content word always stands before it, it is the end of something longer."""
    return known.at_first(known.is_joined)


@feature
def word_after(known: Evidence) -> Values:
    """If a content word always follows, it only modifies that word: "femoral"."""
    return known.after(known.is_joined)


@feature
def same_word_before(known: Evidence) -> Values:
    """Half a name: "Russell diagram" always follows "Hertzsprung"."""
    terms = np.where(np.append(known.is_joined[1:], False), known.corpus.term, -1)
    return known.sameness(terms, known.candidates.first - 1)


@feature
def same_word_after(known: Evidence) -> Values:
    """Half a name: "Buenos" is always followed by "Aires"."""
    return known.sameness(np.where(known.is_joined, known.corpus.term, -1), known.candidates.last + 1)


@feature
def same_word_past_link(known: Evidence) -> Values:
    """Half a name: "Bank" may always go on with "of England", and "England" always follow "Bank of"."""
    terms = np.where(known.is_content, known.corpus.term, -1)
    is_link = (known.corpus.role == LINK) & known.continues_clause & np.append(known.continues_clause[1:], False)
    after = known.sameness(np.where(is_link, np.roll(terms, -1), -1), known.candidates.last + 1)
    return np.maximum(after, known.sameness(np.where(is_link, np.roll(terms, 1), -1), known.candidates.first - 1))


@feature
def cuts_compound(known: Evidence) -> Values:
    """A hyphen, or no space at all, ties it to a neighbour."""
    gap = known.corpus.tokens.gap
    is_tied = (gap == BOUND) | (gap == HYPHEN) | ((gap == NOTHING) & known.is_joined)
    return known.at_first(is_tied) + known.after(is_tied)


@feature
def cuts_name(known: Evidence) -> Values:
    """A neighbour has a capital too, as "Calvin" has after "John"."""
    tokens = known.corpus.tokens
    is_capital = (tokens.capital > 0) & (tokens.in_title == 0)
    goes_on = known.is_joined & is_capital & np.append(False, is_capital[:-1])
    return known.at_first(goes_on) + known.after(goes_on)


@feature
def beside_query_word(known: Evidence) -> Values:
    """It is then half of a kind of what was searched for: "back" of "back pain"."""
    is_query = known.corpus.role == QUERY
    return known.before(is_query) + known.after(is_query)


@feature
def after_number(known: Evidence) -> Values:
    """A unit, such as "mln"."""
    corpus = known.corpus
    return known.before(corpus.characters.kinds.take(corpus.tokens.start) == DIGIT)


@feature
def after_link(known: Evidence) -> Values:
    """A noun follows "of", "the" or "in"."""
    return known.before((known.corpus.role == LINK) | (known.part == usage.ARTICLE))


@feature
def before_link(known: Evidence) -> Values:
    """A word that needs an "of" says nothing alone: "effects", "number"."""
    return known.after(known.corpus.role == LINK)


@feature
def used_as_verb(known: Evidence) -> Values:
    """It follows "we" or "can", or an article follows it."""
    return known.before(known.part == usage.BEFORE_VERB) + known.after(known.part == usage.ARTICLE)


@feature
def binds_rarest_word(known: Evidence) -> Values:
    """The share of its rarest word's uses that are in it. A set phrase has most of them."""
    uses = np.bincount(known.corpus.term)[known.corpus.term[known.token]]
    return known.times / known.least(uses, known.is_word)


@feature
def binds_commonest_word(known: Evidence) -> Values:
    """The same for its commonest word. Only a name has most of those."""
    uses = np.bincount(known.corpus.term)[known.corpus.term[known.token]]
    return known.times / known.most(uses)


@feature
def in_stock_sentence(known: Evidence) -> Values:
    """Other hits have the same long sentence, so it is one writer's wording, or a form's."""
    return known.at_first(known.repeats.repeated >= LONGEST)


@feature
def in_title_tail(known: Evidence) -> Values:
    """The last part of a title is often the site's name."""
    return known.at_first(known.repeats.title_tail)


@feature
def in_boilerplate(known: Evidence) -> Values:
    """Its words also stand in greetings, datelines or footers."""
    term = known.corpus.term
    return known.most((np.bincount(term, known.repeats.boilerplate) / np.bincount(term).clip(1))[term[known.token]])


# The hits that hold it.


@feature
def holders(known: Evidence) -> Values:
    """A few hits share a phrase by chance. Copies count once."""
    return known.candidates.over_holders(known.repeats.evidence)


@feature
def copies(known: Evidence) -> Values:
    """Its holders are copies of each other: one writer's words if they are long, and a common answer if short."""
    return known.of_holders(known.repeats.copies)


@feature
def fills_text(known: Evidence) -> Values:
    """It is most of what its holders say, as in a short answer or a subject line."""
    lengths = known.of_holders(np.bincount(known.corpus.tokens.text, minlength=known.corpus.size))
    return (known.token[:, -1] - known.token[:, 0] + 1) / lengths


@feature
def weighted_share(known: Evidence) -> Values:
    """A main aspect is in many of the hits that are about the search, and a word of the genre in nearly all."""
    return known.weighted_share


@feature
def holders_relevance(known: Evidence) -> Values:
    """If the poor matches hold it as often as the good ones, it describes the index."""
    return known.of_holders(known.weights.relevance) / (known.weights.relevance.mean() + 1e-9)


@feature
def holders_passage(known: Evidence) -> Values:
    """Its holders have the search's words close together, so they answer it."""
    return known.of_holders(known.weights.in_passage)


@feature
def holders_title(known: Evidence) -> Values:
    """Its holders' titles have the search's words, so they are about it."""
    return known.of_holders(known.weights.in_title)


@feature
def in_titles(known: Evidence) -> Values:
    """A title names its subject."""
    return known.at_first(known.corpus.tokens.in_title > 0)


@feature
def repeats_in_holder(known: Evidence) -> Values:
    """A text says its subject again and again, and a stock word once."""
    return known.times / known.holders


@feature
def place_in_text(known: Evidence) -> Values:
    """The subject comes early, and politeness last."""
    found, text_starts = known.candidates, np.searchsorted(known.corpus.tokens.text, np.arange(known.corpus.size + 1))
    places = (found.first - text_starts[found.text]) / np.diff(text_starts)[found.text]
    return np.add.reduceat(places, found.bounds[:-1]) / known.times


# Meaning.


@feature
def longest_vector(known: Evidence) -> Values:
    """The built-in model gives a word that says little a short vector."""
    return known.most(known.vector_lengths) if known.knows_the_words else UNKNOWN


@feature
def shortest_vector(known: Evidence) -> Values:
    """And one such word can spoil a phrase."""
    return known.least(known.vector_lengths) if known.knows_the_words else UNKNOWN


@feature
def cosine_to_everyday(known: Evidence) -> Values:
    """A dull word points the way of the average word."""
    return known.vectors @ known.everyday_vector / EXACT**2 if known.knows_the_words else UNKNOWN


@feature
def cosine_to_query(known: Evidence) -> Values:
    """What is far from the search is off the subject, and what is very near only repeats it."""
    return known.vectors @ known.query_vector / EXACT**2 if len(known.corpus.query_words) else UNKNOWN


@feature
def cosine_to_list(known: Evidence) -> Values:
    """A main aspect is near to what the good hits are about."""
    return known.cosines_to_mean(known.weight)


@feature
def cosine_to_holders(known: Evidence) -> Values:
    """A label should say what its holders are about, more than it does for the others."""
    return known.against_holders[0] / known.holders - known.cosines_to_mean(np.ones(known.corpus.size))


@feature
def holders_near_query(known: Evidence) -> Values:
    """A click should lead to hits that are about the search."""
    if not len(known.corpus.query_words):
        return UNKNOWN
    cosines = known.similarity.gists @ known.query_vector / EXACT**2
    return known.of_holders(cosines) - np.sort(cosines)[-10:].mean()


@feature
def holders_alike(known: Evidence) -> Values:
    """The holders of a dull word have nothing else in common."""
    square, count, total = known.against_holders[1], known.holders, known.similarity.gists.sum(axis=0).astype(float)
    usual = (total @ total / EXACT**2 - known.corpus.size) / max(1, known.corpus.size * (known.corpus.size - 1))
    return np.where(count > 1, (square - count) / np.maximum(1, count * (count - 1)) - usual, UNKNOWN)


# The search.


@feature
def search_words(known: Evidence) -> Values:
    """A question leaves less room for labels than one word does."""
    return max(1, len(known.corpus.query_words))


@feature
def answerability(known: Evidence) -> Values:
    """If even the best hits lack the search's words, no label is about it."""
    return known.weights.answerability


@feature
def text_length(known: Evidence) -> Values:
    """In short texts any shared word is likely to be the subject."""
    return len(known.corpus.term) / known.corpus.size


# The whole index.


@from_profile
def index_share(known: Evidence) -> Values:
    """What many documents hold is a word of the genre."""
    assert known.profile
    return known.profile.counts["holders"][known.whole_row] / known.profile.documents


@from_profile
def lift_over_index(known: Evidence) -> Values:
    """What the hits hold far more often than the index does is about this search."""
    assert known.profile
    return known.weighted_share * known.profile.documents / (known.profile.counts["holders"][known.whole_row] + 2)


@from_profile
def rarest_word_index_share(known: Evidence) -> Values:
    """A phrase of the collection's stock words says little."""
    assert known.profile
    return known.least(known.profile.counts["holders"][known.word_rows]) / known.profile.documents


@from_profile
def index_repeats(known: Evidence) -> Values:
    """A document says its subject again and again."""
    assert known.profile
    return known.profile.repeats(known.whole_row)


@from_profile
def most_repeated_word(known: Evidence) -> Values:
    """The same for its best word."""
    assert known.profile
    return known.most(known.profile.repeats(known.word_rows))


@from_profile
def least_repeated_word(known: Evidence) -> Values:
    """And for its worst."""
    assert known.profile
    return known.least(known.profile.repeats(known.word_rows))


@from_profile
def index_in_titles(known: Evidence) -> Values:
    """Titles name subjects."""
    assert known.profile
    return known.profile.in_titles(known.whole_row)


@from_profile
def word_least_in_titles(known: Evidence) -> Values:
    """A word that titles avoid is no part of a subject's name."""
    assert known.profile
    return known.least(known.profile.in_titles(known.word_rows))


@from_profile
def index_binds_word(known: Evidence) -> Values:
    """The share of its rarest word's uses that are in it. A set phrase has most of them."""
    assert known.profile
    times = known.profile.counts["times"]
    return times[known.whole_row] / (known.least(times[known.word_rows], known.is_word & (known.role < LINK)) + 1)


@from_profile
def index_word_before(known: Evidence) -> Values:
    """It is mostly the end of something longer."""
    return known.rate(known.start_row, "led")


@from_profile
def index_word_after(known: Evidence) -> Values:
    """It is mostly the start of something longer."""
    return known.rate(known.end_row, "followed")
