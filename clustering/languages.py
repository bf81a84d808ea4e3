"""Which language each text is in, and each language's stop words and stemmer."""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import pycld2
import Stemmer
import stop_words

from clustering.nltk_stemmers import stemmers

_NAMES = {code: name.title() for name, code in pycld2.LANGUAGES if len(code) == 2 and code not in ("un", "xx")}
_CODES = {name.lower(): code for code, name in _NAMES.items()} | {code: code for code in _NAMES}
_CODES |= {"he": "iw", "nb": "no", "nn": "no", "jv": "jw"}
_STOP_LIST_CODES = {"iw": "he", "no": "nb"}

_SAMPLE_CHARS = 160
_SURELY_ENGLISH = re.compile(r" (?:the|and|with|from|that|this|your|you|what|how) ")
_KOREAN_PARTICLE = re.compile(
    r"(?<=..)(?:에서는|으로는|입니다|합니다|에서|으로|에게|부터|까지|이다|하는|하고|에는|[은는이가을를의에와과도로])$|(?<=.)[을를은는의에]$"
)
_ACCENTS = re.compile("[\u0300-\u0305\u0307-\u036f\u064b-\u0652\u0640]")  # not the breve, which makes й a letter


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    name: str
    stop_words: frozenset[str]  # lower case
    stem: Callable[[str], str]

    def lower(self, word: str) -> str:
        if word.isascii() and self.code != "tr":
            return word.lower()
        word = unicodedata.normalize("NFKC", word).replace("İ", "i")
        return (word.replace("I", "ı") if self.code == "tr" else word).lower()


def fold(word: str) -> str:
    """Drop the differences that writers are careless about: case, accents, ß, and the dot of the Turkish i."""
    if word.isascii():
        return word.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", word.casefold())).replace("ı", "i")
    return unicodedata.normalize("NFC", bare)


def named(name: str | None) -> Language | None:
    """The language with an ISO 639-1 code (`de`, `pt-BR`) or an English name, if there is one."""
    code = _CODES.get(re.split("[-_ ]", name.strip().lower()[:40])[0]) if isinstance(name, str) else None
    return _language(code) if code else None


def english() -> Language:
    return _language("en")


def detect(texts: Sequence[str], hints: Sequence[str | None], default: str | None) -> list[Language]:
    """A hit's own hint comes first, then the list's, then the detector.

    Short texts fool a detector, so one that it is unsure of takes the commonest language of its script in the list.
    """
    given = {hint: named(hint) or named(default) for hint in set(hints)}
    found = [given[hint] or _detect(text) for text, hint in zip(texts, hints, strict=True)]
    if None in found:
        scripts = [_script(text) for text in texts]
        votes = Counter((script, language) for script, language in zip(scripts, found, strict=True) if language)
        commonest = {script: language for (script, language), _ in reversed(votes.most_common())}
        for script in sorted(set(scripts) - set(commonest)):
            together = " ".join([text[:40] for text, its in zip(texts, scripts, strict=True) if its == script][:50])
            commonest[script] = _detect(together, len(together)) or english()
        return [language or commonest[script] for language, script in zip(found, scripts, strict=True)]
    return [language for language in found if language]


def _detect(text: str, chars: int = _SAMPLE_CHARS) -> Language | None:
    if text.isascii() and _SURELY_ENGLISH.search(text):  # a tenth of the detector's cost
        return english()
    sample = " ".join(text[:chars].split())
    if not sample.isprintable():  # the detector refuses control characters
        sample = "".join(filter(str.isprintable, sample))
    reliable, _, guesses = pycld2.detect(sample, isPlainText=True)
    code = _CODES.get(guesses[0][1].partition("-")[0]) if reliable else None
    return _language(code) if code and _language(code).stop_words else None


def _script(text: str) -> str:
    if text.isascii():
        return "LATIN"
    letter = max(filter(str.isalpha, text[:40]), default="a")
    return unicodedata.name(letter, "").partition(" ")[0]


@cache
def _language(code: str) -> Language:
    return Language(code, _NAMES[code], _stop_words(code), _stemmer(_NAMES[code].lower()))


def _stop_words(code: str) -> frozenset[str]:
    """The `stop-words` package's list, except where ours replaces one that drops content words or is garbled."""
    own = files("clustering") / "stop_words" / f"{code}.txt"
    if own.is_file():
        return frozenset(re.sub("#.*", "", own.read_text("utf8")).split())
    return frozenset(stop_words.safe_get_stop_words(_STOP_LIST_CODES.get(code, code)))


def _stemmer(name: str) -> Callable[[str], str]:
    """nltk's Snowball stemmer, else PyStemmer's, else none."""
    if name == "korean":
        return lambda word: _KOREAN_PARTICLE.sub("", word)
    if name == "arabic":  # nltk's Snowball stemmer for Arabic carries state from one word to the next
        return _pystemmer(name)
    snowball = stemmers("snowball").SnowballStemmer
    if name in snowball.languages:
        stem: Callable[[str], str] = snowball(name).stem
        return stem
    return _pystemmer(name) if name in Stemmer.algorithms() else str


def _pystemmer(name: str) -> Callable[[str], str]:
    stemmer, lock = Stemmer.Stemmer(name, 0), threading.Lock()

    def stem(word: str) -> str:
        with lock:  # it has one buffer
            return str(stemmer.stemWord(word))

    return stem
