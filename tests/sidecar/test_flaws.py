"""How `antfacets check` judges topics. They are made by hand here, so that each flaw comes alone."""

import io
import random
from dataclasses import replace

import pytest

from clustering import Hit, Topic
from sidecar.commands.check import body_file, field_kinds, flaws, language, query_file, recurring
from sidecar.commands.check.flaws import Kind
from sidecar.commands.check.keys import Offer
from sidecar.commands.check.probe import Tried
from sidecar.config.settings import Settings
from sidecar.outcome import HitId, Outcome, WindowTopics
from sidecar.routes.records import BadInput
from tests.support import corpus

SETTINGS = Settings(upstream="http://cluster.invalid")
KINDS = field_kinds.Kinds(["title", "body"], {"author": "people's names"})
DOCS = [doc for doc in corpus.documents().values() if doc["subject"] in corpus.SUBJECTS]
HITS = [Hit(doc["title"], doc["body"]) for doc in DOCS]


def tried(labels, hits=HITS, ids="a", **more):
    """Each label's topic is the hits that hold it."""
    texts = [f"{hit.title} {hit.snippet}".lower() for hit in hits]
    topics = [Topic(one, tuple(at for at, text in enumerate(texts) if one.lower() in text), 1) for one in labels]
    other = set(range(len(hits))).difference(*(topic.members for topic in topics))
    ids = [HitId(ids, str(at)) for at in range(len(hits))]
    return Tried("jaguar", Outcome("complete", "ants", None, WindowTopics(ids, topics, sorted(other))), hits, **more)


def kinds_of(search):
    return [flaw.kind for flaw in flaws.find(search, KINDS, SETTINGS)]


def cure(search):
    [flaw] = flaws.find(search, KINDS, SETTINGS)
    return flaw.finding(KINDS, SETTINGS, ["title", "author"]).cure


GOOD = ["cars", "big cat", "Mac OS X"]
SMALL = ["Mac OS X", "Apple", "Finder"]


def test_good_topics_have_no_flaw_even_in_stock_phrases_of_their_own_subject():
    assert kinds_of(tried([*GOOD, "automatic gearbox", "Amazon rainforest", "operating system"])) == []


def test_the_sizes_of_topics():
    assert kinds_of(tried(["and", *GOOD])) == [Kind.GIANT]
    assert "--hidden-labels and" in cure(tried(["and", *GOOD]))
    assert kinds_of(tried(SMALL)) == [Kind.MOSTLY_OTHER]
    assert "--fields title,body" in cure(tried(SMALL))
    assert kinds_of(tried([])) == [Kind.NO_TOPICS]
    assert kinds_of(tried(GOOD, HITS[:5])) == [Kind.FEW_HITS]
    assert kinds_of(tried(GOOD, seconds=3)) == [Kind.LATE]


@pytest.mark.parametrize("footer", ["Ticket {} was sent by the Acme Helpdesk, do not reply.", "Acme Helpdesk: {}"])
def test_a_label_from_a_footer_of_unrelated_hits(footer):
    hits = [Hit(hit.title, f"{hit.snippet} {footer.format(n) * (n % 3 == 0)}") for n, hit in enumerate(HITS)]
    assert kinds_of(tried(["Acme Helpdesk", *GOOD], hits)) == [Kind.BOILERPLATE]
    assert "--blocked-labels 'Acme Helpdesk'," in cure(tried(["Acme Helpdesk", *GOOD], hits))


def test_a_footer_is_found_though_the_hits_under_its_label_were_picked_for_being_alike():
    hits = [
        Hit(hit.title, f"{hit.snippet} {'Sent by the Acme Helpdesk.' * (n % 2 == 0)}") for n, hit in enumerate(HITS)
    ]
    search = tried(GOOD, hits)
    cars = Topic("Acme Helpdesk", tuple(at for at in search.outcome.top.topics[0].members if at % 2 == 0), 1)
    assert kinds_of(
        replace(
            search,
            outcome=replace(search.outcome, top=replace(search.outcome.top, topics=[*search.outcome.top.topics, cars])),
        )
    ) == [Kind.BOILERPLATE]


def test_labels_from_a_field_of_names():
    authors = [["Ann Lee", "Bob Marsh", "Cai Wong"][n % 3] for n in range(len(HITS))]
    hits = [Hit(hit.title, f"{hit.snippet}\n{author}") for hit, author in zip(HITS, authors, strict=True)]
    search = tried(["Ann Lee", "Bob Marsh", *GOOD], hits, odd_texts={"author": authors})
    assert kinds_of(search) == [Kind.WRONG_FIELD]
    assert "--fields title,body" in cure(search)
    assert kinds_of(tried(GOOD, hits, odd_texts={"author": authors})) == []


def test_a_field_that_repeats_what_the_text_says_is_not_blamed():
    subjects = [doc["title"].partition(":")[0] for doc in DOCS]
    hits = [Hit(hit.title, f"{hit.snippet}\n{subject}") for hit, subject in zip(HITS, subjects, strict=True)]
    assert kinds_of(tried(GOOD, hits, odd_texts={"author": subjects})) == []


def test_the_keys_are_judged_apart_from_the_topics():
    def flaws_of(counts, **more):
        offer = Offer(Outcome("complete", "ants"), matches=1000, counts=counts, **more)
        return [(flaw.field, flaw.kind) for flaw in flaws.find(tried(GOOD, offer=offer), KINDS, SETTINGS)]

    good = dict.fromkeys(GOOD, 300)
    assert flaws_of(good, found=good | {"cars": 0}) == []
    assert flaws_of(good | {"cars": 700}) == [("_topics.all", Kind.GIANT)]
    assert flaws_of({"cars": 300}) == [("_topics.all", Kind.FEW_TOPICS)]
    assert flaws_of({}) == [("_topics.all", Kind.NO_TOPICS)]
    assert flaws_of({}, found=dict.fromkeys(GOOD, 2)) == [("_topics.all", Kind.ANALYZERS)]


@pytest.mark.parametrize(("confidence", "kinds"), [(0.4, [Kind.DULL]), (0.9, []), (None, [])])
def test_labels_are_judged_by_their_confidence(confidence, kinds):
    search = tried(GOOD)
    assert kinds_of(replace(search, outcome=replace(search.outcome, confidence=confidence))) == kinds


def test_the_words_stay_text_in_a_body():
    saved = (
        b'{"query": {"bool": {"must": [{"match": {"a": "{{query}}"}}, {"query_string": {"query": "b:({{query}})"}}]}}}'
    )
    words = '5" disk}}, OR \\1 {{query}}'
    match, string = body_file.filled(body_file.read(io.BytesIO(saved)), words)["query"]["bool"]["must"]
    assert match == {"match": {"a": words}}
    assert string["query_string"]["query"] == r"b:(5\" disk\}\}, \OR \\1 \{\{query\}\})"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"query": {"match": {"a": {{query}}}}}', "in quotes"),
        (b'{}\n{"query": {"match": {"a": "{{query}}"}}}', "one JSON object"),
        (b'["{{query}}"]', "one JSON object"),
        (b'{"query": {"match": {"a": "kettle"}}}', "where the words go"),
        (
            b'{"query": {"bool": {"must": {"match": {"a": "{{query}}"}}, "filter": {"term": {"_topics": "a"}}}}}',
            "click",
        ),
    ],
)
def test_a_bad_body(content, message):
    with pytest.raises(BadInput, match=message):
        body_file.read(io.BytesIO(content))


def test_fields_are_told_apart_by_what_they_hold():
    chance = random.Random(1)
    found = field_kinds.sort_out(
        {
            "title": [doc["title"] for doc in DOCS],
            "naam": [f"Kettle {chance.randbytes(2).hex()}" for _ in DOCS],
            "本文": [f"やかんの蓋が{n}回壊れました" for n in range(50)],
            "status.name": [chance.choice(["Open", "In progress"]) for _ in DOCS],
            "notice": ["This message is for the named recipient only."] * 50,
            "link": [f"https://shop.example/{n}.html" for n in range(50)],
            "created_by": [f"Ann {chance.randbytes(2).hex()}" for _ in DOCS],
            "empty": [""] * 50,
        }
    )
    assert (found.prose, list(found.odd)) == (
        ["title", "naam", "本文"],
        ["status.name", "notice", "link", "created_by"],
    )


@pytest.mark.parametrize(
    ("text", "setting", "warned"),
    [
        ("Der Deckel des Wasserkochers ist nach zwei Wochen leider gebrochen.", None, None),
        ("やかんの蓋が二週間で壊れてしまいました。", None, None),
        ("水壶的盖子用了两个星期就坏了。", None, None),
        ("주전자 뚜껑이 이주 만에 부러졌습니다.", None, None),
        ("Der Deckel des Wasserkochers ist nach zwei Wochen leider gebrochen.", "en", "the hits are in German"),
        ("ฝากาต้มน้ำแตกหลังจากใช้งานได้สองสัปดาห์", None, None),
        ("ཆུ་ཁོལ་སྣོད་ཀྱི་ཁ་ལེབ་བདུན་ཕྲག་གཉིས་ཀྱི་རྗེས་སུ་ཆག་སོང་།", None, "Tibetan needs a word segmenter"),
        (
            "Kifuniko cha birika kilivunjika baada ya wiki mbili za matumizi.",
            None,
            "Swahili has no built-in stop words",
        ),
    ],
)
def test_languages(text, setting, warned):
    finding = language.judge([Hit("", text + "\0")] * 3, ["English"], setting)
    assert (finding.level, bool(finding.cure)) == (("warn", True) if warned else ("ok", False))
    assert (warned or "") in finding.text


def test_a_label_recurs_only_across_unrelated_searches():
    assert recurring.find([tried(GOOD), tried(GOOD), tried(GOOD)]) == (1, {})
    apart = [tried(["About", label], ids=label) for label in GOOD]
    assert recurring.find(apart) == (3, {"About": 3})


def test_a_file_of_queries_as_people_save_it():
    saved = '\ufeffkettle\r\n\r\n  "spare lid" \r\nkettle\r\nwindows 10\r\n#1 jug'
    assert query_file.read(io.BytesIO(saved.encode())) == ["kettle", '"spare lid"', "windows 10", "#1 jug"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n \n", "is empty"),
        (b"lid\ncaf\xe9", "is not UTF-8; save"),
        ("lid".encode("utf-16-le"), "as UTF-8"),
        (b"query,count\nlid,120\njug,80", "keep only the queries"),
        (b"x" * 1001, "line 1 is over the limit"),
        (b"\n".join(b"q%d" % n for n in range(10_001)), "limit of 10,000 queries"),
    ],
    ids=range(6),
)
def test_a_bad_file_of_queries(content, message):
    with pytest.raises(BadInput, match=message):
        query_file.read(io.BytesIO(content))
