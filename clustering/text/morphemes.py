"""The segmenters, with their parts of speech reduced to the few kinds that matter, and a dictionary of Russian.

Each is loaded by the first text that needs it. None starts a thread, so a process may fork before or after that.
"""

import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

NOUN = 0
MODIFIER = 1  # says little by itself, but may be part of a name
NUMERAL = 2
PREFIX = 3  # makes one word with the next noun: 非 in 非同期
SUFFIX = 4  # makes one word with the noun before: 者 in 開発者
POINTER = 5  # makes the next noun mean no more than "this one": 本 in 本パッケージ
INFLECTOR = 6  # makes a verb or an adjective of the noun before: する in 提供する, 한 in 가능한
GENITIVE = 7
GRAMMAR = 8

Morpheme = tuple[int, int, int]  # start, end and kind

# The ICTCLAS tags. Chinese verbs and adjectives serve as nouns too, with no change of form.
_CHINESE = (
    dict.fromkeys(["n", "nr", "nrfg", "nrt", "ns", "nt", "nz", "j", "vn", "an", "x"], NOUN)
    | dict.fromkeys(["v", "a", "b", "i", "l", "s", "ng", "vg", "ag", "g", "zg"], MODIFIER)
    | {"m": NUMERAL, "k": SUFFIX}
)
# The UniDic tags. The longest beginning of a tag that is listed here decides.
_JAPANESE = {
    ("名詞",): NOUN,
    ("名詞", "数詞"): NUMERAL,
    ("名詞", "助動詞語幹"): GRAMMAR,
    ("名詞", "普通名詞", "副詞可能"): GRAMMAR,
    ("名詞", "普通名詞", "形状詞可能"): MODIFIER,
    ("形状詞", "一般"): MODIFIER,
    ("接頭辞",): PREFIX,
    ("接尾辞", "名詞的", "一般"): SUFFIX,
    ("接尾辞", "名詞的", "サ変可能"): SUFFIX,
    ("接尾辞", "形状詞的"): INFLECTOR,
}
# The Sejong tags.
_KOREAN = {"NNG": NOUN, "NNP": NOUN, "SH": NOUN, "XR": MODIFIER, "NR": NUMERAL, "XPN": PREFIX, "XSN": SUFFIX}
_KOREAN |= {"XSV": INFLECTOR, "XSA": INFLECTOR, "UNKNOWN": NOUN}

# The grammatical words that share a tag with words of substance.
_CHINESE_GRAMMAR = frozenset("们是有要会能")  # the plural, and auxiliary verbs
_JAPANESE_POINTERS = frozenset("本当同各全約諸")
_JAPANESE_WORDS = (
    dict.fromkeys(["たち", "達", "ら", "等", "用", "向け", "内", "毎", "ごと", "済み", "さん", "様"], GRAMMAR)
    | dict.fromkeys(["こと", "事", "もの", "ところ", "わけ", "はず", "他", "ほか", "各種", "次", "以下"], GRAMMAR)
    | dict.fromkeys(["する", "し", "さ", "せ", "でき", "できる", "な"], INFLECTOR)
    | {"の": GENITIVE}
)
_KOREAN_SUFFIXES = {"적": INFLECTOR} | dict.fromkeys(["들", "용", "별", "님", "상", "간", "당", "씩", "째"], GRAMMAR)

_mecab_lock = threading.Lock()  # a tagger has one buffer


def chinese(text: str) -> Iterator[Morpheme]:
    import rjieba

    end = 0
    for word, tag in rjieba.tag(simplified(text)):
        start, end, kind = end, end + len(word), _CHINESE.get(tag, GRAMMAR)
        if len(word) == 1 and tag != "n" and kind <= MODIFIER:  # mostly a piece of a word that the dictionary lacks
            kind = MODIFIER
        yield start, end, GRAMMAR if word in _CHINESE_GRAMMAR else kind


def japanese(text: str) -> Iterator[Morpheme]:
    for morpheme in _sudachi().tokenizer(fields={"pos"}).tokenize(text):
        start, end, kind = morpheme.begin(), morpheme.end(), _japanese_kind(morpheme.part_of_speech_id())
        word = text[start:end]
        yield start, end, POINTER if kind == PREFIX and word in _JAPANESE_POINTERS else _JAPANESE_WORDS.get(word, kind)


def japanese_spellings(words: list[str]) -> list[str]:
    """One spelling for all that a word has: サーバ and サーバー, りんご and 林檎."""
    tokenise = _sudachi().tokenizer().tokenize
    return ["".join(morpheme.normalized_form() for morpheme in tokenise(word)) for word in words]


def korean(text: str) -> Iterator[Morpheme]:
    with _mecab_lock:
        fields = _mecab().parse(text).split()
    end, kind = 0, GRAMMAR
    for word, tags in zip(fields[::2], fields[1::2], strict=False):
        start = text.find(word, end)
        after_noun = kind == NOUN and start == end
        end, tag = start + len(word), tags.partition("+")[0]
        kind = _KOREAN.get(tag, GRAMMAR)
        if kind == NOUN and tag != tags:  # fused with an ending
            kind = GRAMMAR
        elif tag == "NNP" and after_noun:  # no name ends a compound: a loanword that the dictionary lacks, 디렉토리
            kind = SUFFIX
        elif tag == "NNB" and not text[start - 1 : start].isalnum():  # before a noun, it is that noun's first syllable
            kind = PREFIX
        yield start, end, _KOREAN_SUFFIXES.get(word, kind) if kind == SUFFIX else kind


def southeast_asian(text: str) -> Iterator[Morpheme]:
    """ICU has dictionaries of Thai, Lao, Khmer and Burmese, but no parts of speech."""
    from icu4py.breakers import WordBreaker

    return ((start, end, NOUN) for start, end in WordBreaker(text, "th").segments())


@lru_cache(maxsize=4096)  # a new word is asked about twice
def russian(word: str) -> tuple[str, str, bool]:
    """Its likeliest base form and OpenCorpora's tag for its part of speech, and whether it cannot be a nominative."""
    if not (readings := _pymorphy().parse(word)):
        return word, "", False
    return readings[0][2], str(readings[0][1].POS), all(tag.case != "nomn" for _, tag, *_ in readings)


def simplified(text: str) -> str:
    """jieba's dictionary is in simplified characters. The length must stay, as words are found by their positions."""
    converted: str = _opencc().convert(text)
    return converted if len(converted) == len(text) else text


@cache
def _opencc() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


@cache
def _pymorphy() -> Any:
    from pymorphy3 import MorphAnalyzer, units

    return MorphAnalyzer(result_type=None, units=[units.DictionaryAnalyzer()])  # its guesses would make verbs of names


@cache
def _sudachi() -> Any:
    import sudachipy

    return sudachipy.Dictionary(dict="small")


@cache
def _japanese_kind(number: int) -> int:
    tag = _sudachi().pos_of(number)
    return next((_JAPANESE[tag[:length]] for length in (3, 2, 1) if tag[:length] in _JAPANESE), GRAMMAR)


@cache
def _mecab() -> Any:
    import mecab_ko

    return mecab_ko.Tagger(r'--node-format="%m\t%f[0]\n" --unk-format="%m\t%f[0]\n"')
