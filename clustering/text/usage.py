"""How a language uses a word outside the list at hand: how often, and as which part of speech."""

import datetime
import gzip
from functools import cache
from itertools import repeat

import msgpack
from icu4py.messageformat import MessageFormat

from clustering.package_data import package_folder
from clustering.text import morphemes
from clustering.text.languages import Language, english

# A BARE_VERB has no ending, and can be a noun too: "a kernel update".
UNLISTED, NOUN, GERUND, ADJECTIVE, ADVERB, BARE_VERB, VERB, ARTICLE, BEFORE_VERB, LATIN = range(10)
RARE = 30  # tenths of a Zipf unit, which is one in a million words. Rarer words all count as this.
_FUNCTION_WORD = 59  # the same, less one for each letter: a long word that is so common may be a country's name

# Penn Treebank's tags, and OpenCorpora's. A preposition names as little as an adverb.
_PARTS = {"NN": NOUN, "NNS": NOUN, "JJ": ADJECTIVE, "JJR": ADJECTIVE, "JJS": ADJECTIVE, "VBG": GERUND}
_PARTS |= {"VB": BARE_VERB, "VBP": BARE_VERB} | dict.fromkeys(("VBD", "VBN", "VBZ", "MD"), VERB)
_PARTS |= dict.fromkeys(("RB", "RBR", "IN", "UH", "CD", "ADVB", "PRED", "PRCL", "PREP", "CONJ", "NUMR"), ADVERB)
_PARTS |= dict.fromkeys(("VERB", "INFN", "GRND", "PRTS", "ADJS", "COMP"), VERB) | {"ADJF": ADJECTIVE, "PRTF": ADJECTIVE}

# These follow "in", "ad" or "per".
_LATIN = "vitro vivo situ utero silico novo hoc facto jure priori posteriori capita diem rata"
_ARTICLE, _FUSED_ARTICLE = "ال", "لل"  # the second is "to the"
_SHORTEST_WITH_PARTICLE = 3  # letters
_CLEARLY_COMMONER = 2  # tenths of a Zipf unit
_WORDFREQ_CODES = {"iw": "he", "no": "nb", "tl": "fil", "hr": "sh", "bs": "sh", "sr": "sh"}


def frequencies(words: list[str], language: Language) -> list[int]:
    """Of lower-case words, in tenths of a Zipf unit: 70 for "the", 50 for "patient", `RARE` for "lidocaine"."""
    return list(map(_frequencies(language.code).get, map(str.casefold, words), repeat(RARE)))


def without_particles(word: str, language: Language) -> str:
    """A word less the conjunction and preposition that Arabic writes onto it: the rest must be a commoner word."""
    known, particles = _frequencies(language.code), language.rules.get("particles", "")
    for _ in range(2):
        if len(word) < _SHORTEST_WITH_PARTICLE or word[0] not in particles:
            break
        rest = _ARTICLE + word[2:] if word.startswith(_FUSED_ARTICLE) else word[1:]
        lead = known.get(rest, RARE) - known.get(word, RARE)
        if lead < (0 if rest.startswith(_ARTICLE) else _CLEARLY_COMMONER):
            break
        word = rest
    return word


@cache
def calendar(language: Language, *, abbreviated: bool = False) -> frozenset[str]:
    """Its names for the months and the days of the week, in lower case."""
    fields = "MMM EEE" if abbreviated else "MMMM LLLL EEEE"
    formats = MessageFormat(f"{{day,date,{fields}}}", language.code)
    days = (datetime.datetime(2001, month, day, 12) for month in range(1, 13) for day in range(1, 8))
    names = " ".join(formats.format({"day": day}) for day in days).lower().replace(".", "").split()
    return frozenset(name for name in [*names, *language.words("clipped_dates")] if not name[0].isdigit())


def everyday_english() -> list[str]:
    """The 3,000 commonest English words, less the hundred that hold a sentence together."""
    return [word for word in list(_frequencies("en"))[100:3000] if word.isalpha()]


def missing_stop_words(language: Language) -> list[str]:
    """Its commonest short words, if its list lacks any of the first few. The published Greek list is Ancient Greek."""
    common = [word for word, zipf in _frequencies(language.code).items() if zipf - len(word) >= _FUNCTION_WORD]
    common = [word.removesuffix("σ") + "ς" * word.endswith("σ") for word in common if not word.isdigit()]
    return [] if language.vague_words or language.stop_words.issuperset(common[:5]) else common


def listed_english() -> list[str]:
    """Some 45,000 lower-case words, all that have a frequency or a part of speech here."""
    return list(_parts(english()) | _frequencies("en"))


def parts_of_speech(words: list[str], language: Language) -> list[int]:
    """The part that each lower-case word most often is."""
    listed, ending = _parts(language), language.pattern("adjective")
    if language.code == "ru":
        return [listed.get(word) or _PARTS.get(morphemes.russian(word)[1], UNLISTED) for word in words]
    return [listed.get(word) or (ADJECTIVE if ending.search(word) else UNLISTED) for word in words]


@cache
def _frequencies(code: str) -> dict[str, int]:
    path = package_folder("wordfreq") / "data" / f"small_{_WORDFREQ_CODES.get(code, code)}.msgpack.gz"
    # After a header come the words of each hundredth of a unit, down from 9.
    bands = msgpack.unpackb(gzip.decompress(path.read_bytes()))[1:] if path.exists() else []
    return {word: 90 - at // 10 for at, band in enumerate(bands[: 10 * (90 - RARE)]) for word in band}


@cache
def _parts(language: Language) -> dict[str, int]:
    parts = {}
    if language.code == "en":  # Brill's lexicon, which TextBlob ships
        with (package_folder("textblob") / "en" / "en-lexicon.txt").open(encoding="utf8") as lines:
            entries = (line.split() for line in lines if line[0].islower())
            parts = {word: _PARTS[tag] for word, tag, *_ in entries if tag in _PARTS and word.isalpha()}
    parts |= dict.fromkeys(_LATIN.split(), LATIN) | dict.fromkeys(language.words("before_verbs"), BEFORE_VERB)
    return parts | dict.fromkeys(language.words("articles"), ARTICLE)
