"""Which language each text is in, and each language's stop words and stemmer."""

import re
import threading
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.resources import files

import pycld2
import Stemmer
import stop_words

from clustering.text import morphemes

Stems = Callable[[list[str]], list[str]]

_NAMES = {code: name.title() for name, code in pycld2.LANGUAGES if len(code) == 2 and code not in ("un", "xx")}
_CODES = {name.lower(): code for code, name in _NAMES.items()} | {code: code for code in _NAMES}
_CODES |= {"he": "iw", "nb": "no", "nn": "no", "jv": "jw"}
# The newer Dutch stemmer parts more plurals from their singulars. The Arabic one joins unrelated words.
_STEMMER_NAMES = {"dutch": "dutch_porter", "arabic": None}
# The languages that have a segmenter, each with its way to give a word one spelling.
_SEGMENTED: dict[str, Stems] = {
    "ja": morphemes.japanese_spellings,
    "ko": list,
    "zh": lambda words: list(map(morphemes.simplified, words)),
}
_STOP_LIST_CODES = {"iw": "he", "no": "nb"}

_RULES: dict[str, dict[str, str]] = tomllib.loads((files("clustering.text") / "languages.toml").read_text("utf8"))
_BY_SCRIPT = {"CYRILLIC": "ru", "ARABIC": "ar", "CJK": "zh", "HANGUL": "ko"}  # when all else fails
_SAMPLE_CHARS = 120  # the detector gains little from more, and takes longer
_OPENING, _POOLED = 40, 50  # characters that show a text's script, and texts whose openings show a list's language
_MANY = 1 / 5  # of the texts; short ones often lack the words that only English has
_FOREIGN_LETTER = re.compile("[\xc0-\u1fff\u3000-\ud7ff]")
_SURELY_ENGLISH = re.compile(r" (?:the|and|with|from|that|this|your|you|what|how|my|which|are|it) ")
_FULL_NAME = re.compile(r"[A-Z]\w++ (?:d[aeiou][ls]?|v[ao]n(?: de[nr]?)?) [A-Z]\w++")  # "Rio de Janeiro" misleads CLD2
_ACCENTS = re.compile("[\u0300-\u0305\u0307-\u036f\u064b-\u0655\u0640]")  # not the breve, which makes й a letter
_STROKES = str.maketrans("łøđى", "lodي")  # Unicode does not count these as accents


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    name: str
    stop_words: frozenset[str]  # lower case
    borrowed: frozenset[str]  # English stop words, as pages in any language have bits of English
    vague_words: frozenset[str]
    singulars: dict[str, str]  # of irregular plurals
    rules: dict[str, str]  # see languages.toml
    stem: Stems
    salt: int  # keeps this language's words apart from others' in the lexicon

    def words(self, rule: str) -> list[str]:
        return self.rules.get(rule, "").split()

    def pattern(self, rule: str) -> re.Pattern[str]:
        return re.compile(self.rules.get(rule, "(?!)"))


_LOADED: dict[str, Language] = {}


def fold(word: str) -> str:
    """Drop the differences that writers are careless about: case, accents, ß, and the dot of the Turkish i."""
    word = word.casefold().replace("ı", "i")
    if word.isascii():
        return word
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", word))
    return unicodedata.normalize("NFC", bare).translate(_STROKES)


def named(name: str | None) -> Language | None:
    """The language with an ISO 639-1 code (`de`, `pt-BR`) or an English name, if there is one."""
    code = _CODES.get(re.split("[-_]", name.strip().lower()[:40])[0]) if isinstance(name, str) else None
    return _language(code) if code else None


@cache
def in_any(rule: str) -> frozenset[str]:
    """The words that any language lists under a rule."""
    return frozenset(word for rules in _RULES.values() for word in rules.get(rule, "").split())


@cache
def any_pattern(rule: str) -> re.Pattern[str]:
    """One pattern for a rule in all languages."""
    return re.compile("|".join(f"(?:{rules[rule]})" for rules in _RULES.values() if rule in rules))


def detect(texts: Sequence[str], hints: Sequence[str | None], default: str | None) -> list[Language]:
    """A hit's own hint comes first, then the list's, then the detector.

    Short texts fool a detector, so one that it is unsure of takes the commonest language of its script in the list.
    """
    given = {hint: named(hint) or named(default) for hint in set(hints)}
    found = [given[hint] for hint in hints]
    if None in found:
        clues = zip(found, plain := _plainly_english(texts), texts, strict=True)
        nameless = partial(_FULL_NAME.sub, "") if sum(plain) >= _MANY * len(texts) else str  # in an English list
        found = [language or (english() if sure else _detect(nameless(text))) for language, sure, text in clues]
    if None in found:
        scripts = [_script(text) for text in texts]
        votes = Counter((script, language) for script, language in zip(scripts, found, strict=True) if language)
        commonest = {script: language for (script, language), _ in reversed(votes.most_common())}
        for script in sorted(set(scripts) - set(commonest)):
            openings = [text[:_OPENING] for text, its in zip(texts, scripts, strict=True) if its == script]
            together = " ".join(openings[:_POOLED])
            pooled = _detect(together, len(together), script != "LATIN")
            commonest[script] = pooled or _language(_BY_SCRIPT.get(script, "en"))
        return [language or commonest[script] for language, script in zip(found, scripts, strict=True)]
    return [language for language in found if language]


def _plainly_english(texts: Sequence[str]) -> list[bool]:
    """The commonest case, at a tenth of the detector's cost.

    Where many texts have words that only English has, a text with no other language's stop words is English too.
    """
    latin = [text.isascii() or not _FOREIGN_LETTER.search(text) for text in texts]
    sure = [plain and bool(_SURELY_ENGLISH.search(text)) for plain, text in zip(latin, texts, strict=True)]
    if sum(sure) < _MANY * len(texts):
        return sure
    lacks_foreign = _foreign_stop_words().isdisjoint
    clues = zip(sure, latin, texts, strict=True)
    return [known or (plain and lacks_foreign(text[:_SAMPLE_CHARS].split())) for known, plain, text in clues]


@cache
def _foreign_stop_words() -> frozenset[str]:
    codes = ("da", "de", "es", "fi", "fr", "id", "it", "nl", "no", "pl", "pt", "sv", "tr")
    words = frozenset(word for code in codes for word in _stop_words(code) if len(word) > 1)
    return words - english().stop_words - english().vague_words


def _detect(text: str, chars: int = _SAMPLE_CHARS, any_language: bool = False) -> Language | None:
    start = max(0, len(text) - chars) // 2  # a title, or a footer, may be in another language than the text
    sample = " ".join(text[start : start + chars].split())
    if not sample.isprintable():  # the detector refuses control characters
        sample = "".join(filter(str.isprintable, sample))
    reliable, _, guesses = pycld2.detect(sample, isPlainText=True)
    code = _CODES.get(guesses[0][1].partition("-")[0]) if reliable else None
    return _language(code) if code and (any_language or code in _SEGMENTED or _stop_words(code)) else None


def _script(text: str) -> str:
    if text.isascii():
        return "LATIN"
    letter = max(filter(str.isalpha, text[:_OPENING]), default="a")
    return unicodedata.name(letter, "").partition(" ")[0]


@cache
def with_porter(language: Language) -> Language:
    """English with Porter's stemmer of 1980, as in the fuzzy ants paper. Other languages stay as they are."""
    if language.code != "en":
        return language
    from nltk.stem import PorterStemmer  # here, as nltk costs every process that imports it time and memory

    porter = PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS)
    rules = language.rules | {"suffix": "(?!)"}
    return replace(language, stem=lambda words: list(map(porter.stem, words)), salt=0, rules=rules)


def _language(code: str) -> Language:
    return _LOADED.get(code) or _LOADED.setdefault(code, _load(code))  # one object for each, even if threads race


english = partial(_language, "en")


def _load(code: str) -> Language:
    stop, vague = _stop_words(code), frozenset(_word_list(f"{code}.vague"))
    if code in _SEGMENTED:  # parts of speech tell their stop words, so what their lists add is only vague
        stop, vague = _stop_words("en"), stop
    borrowed = {word for word in _stop_words("en") if len(word) > 2 and f"-{word}" not in _word_list(f"{code}.changes")}
    plurals = _word_list(f"{code}.plurals")
    singulars, rules = dict(zip(plurals[::2], plurals[1::2], strict=True)), _RULES.get(code, {})
    stem = partial(_segmented_stems, _SEGMENTED[code]) if code in _SEGMENTED else _stemmer(code)
    salt = int.from_bytes(code.encode())
    return Language(code, _NAMES[code], stop - vague, frozenset(borrowed), vague, singulars, rules, stem, salt)


@cache
def _stop_words(code: str) -> frozenset[str]:
    """The `stop-words` package's list with our changes, or ours where that one is beyond repair."""
    published = _word_list(code) or stop_words.safe_get_stop_words(_STOP_LIST_CODES.get(code, code))
    words = {word.strip('",') for word in (*published, *_word_list(f"{code}.changes"))}  # the Hebrew one has quotes
    return frozenset(word for word in words if word[:1] != "-" and f"-{word}" not in words)


@cache
def _word_list(name: str) -> tuple[str, ...]:
    path = files("clustering.text") / "stop_words" / f"{name}.txt"
    return tuple(re.sub("#.*", "", path.read_text("utf8")).split()) if path.is_file() else ()


def _stemmer(code: str) -> Stems:
    name, left_over = _NAMES[code].lower(), re.compile(_RULES.get(code, {}).get("left_over", "(?!)"))
    algorithm = _STEMMER_NAMES.get(name, name)
    stemmer = Stemmer.Stemmer(algorithm, 0) if algorithm in Stemmer.algorithms() else None
    lock = threading.Lock()

    def stems(words: list[str]) -> list[str]:
        words = [morphemes.russian(word)[0] for word in words] if code == "ru" else words
        with lock:  # it has one buffer
            found: list[str] = stemmer.stemWords(words) if stemmer else words
        return [left_over.sub("", stem) for stem in found]

    return stems


def _segmented_stems(spellings: Stems, words: list[str]) -> list[str]:
    """The Latin words among them are mostly English."""
    native = [word for word in words if not word.isascii()]
    spelled = dict(zip(native, spellings(native), strict=True)) if native else {}
    return english().stem([spelled.get(word, word) for word in words])
