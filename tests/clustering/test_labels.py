"""Labels are true and whole: names, acronyms, base forms, and nothing of what stands around a text."""

from itertools import cycle

import pytest

from clustering import Hit, cluster, key_phrases, matching, warm_up
from clustering.text import languages, usage
from clustering.text.abbreviations import phrases_of
from tests.clustering.conftest import loaded_kernels
from tests.clustering.reading import label_words
from tests.clustering.samples import about, labels, member_sets

SIXES = [set(range(start, start + 6)) for start in (0, 6, 12)]


@pytest.fixture(autouse=True)
def no_kernel_is_cold():
    warm_up()
    warm = loaded_kernels()
    yield
    assert loaded_kernels() == warm, "a search would have to wait for a kernel to compile"


def lines(text):
    return [line.strip() for line in text.replace("\n", "|").split("|") if line.strip()]


def topics(hits, query="", **options):
    result = cluster(hits, query, clock=lambda: 0.0, **options)
    return {topic.label: set(topic.members) for topic in result.topics}


def check_three(hits, words, query="", **options):
    """The topics are the three runs of six hits, and each label has its word."""
    found = sorted(topics(hits, query, **options).items(), key=lambda item: min(item[1]))
    assert [members for _, members in found] == SIXES, found
    assert all(word.lower() in label.lower() for word, (label, _) in zip(words, found, strict=True)), found


ENGLISH = lines("""
    The limescale in my kettle will not come off | Does vinegar remove limescale from the element?
    Hard water leaves limescale after a week | There are flakes of limescale in my tea
    I tried citric acid on the limescale | Thick white limescale covers the bottom
    The invoice shows a wrong amount | Could you resend the invoice for my order?
    My invoice lacks the tax number | We paid the same invoice twice by mistake
    The address on the invoice has changed | I got a reminder for an invoice that is settled
    The cable is frayed near the plug | Do you sell a longer cable for the base?
    My cable gets hot while it boils | Our dog chewed through the cable
    I would like a spare cable | The cable sits loosely in its socket""")
SUBJECTS = ["limescale", "invoice", "cable"]
GERMAN = lines("""
    Die Feuerwehr löschte einen Brand im Keller | Nach dem Brand einer Scheune ermittelt die Polizei
    Ein Brand hat das Dach der Schule zerstört | Bei dem Brand wurde niemand verletzt
    Eine Kerze war die Ursache für den Brand | Der Brand im Lager ist unter Kontrolle
    Die Wahl findet im Herbst statt | Vor der Wahl streiten die Parteien
    Bei der Wahl sank die Beteiligung | Das Ergebnis der Wahl wird angefochten
    Der Bürgermeister tritt zur Wahl nicht mehr an | Umfragen sehen eine knappe Wahl
    Die Miete steigt schneller als der Lohn | Für die Miete geht das halbe Gehalt weg
    Ein Deckel soll die Miete begrenzen | Studenten können die Miete kaum zahlen
    Im Altbau ist die Miete noch günstig | Das Gericht senkt die Miete wegen Schimmel""")
SPANISH = lines("""
    Un incendio destruyó el mercado | Los bomberos controlaron el incendio | El incendio dejó tres heridos
    Investigan la causa del incendio | Evacuan un barrio por el incendio | El viento avivó el incendio
    La huelga paraliza los puertos | Los maestros anuncian una huelga | Termina la huelga de mineros
    El gobierno declara ilegal la huelga | La huelga cumple diez días | Los médicos se suman a la huelga
    Llega la vacuna contra el dengue | La vacuna será gratuita | Aprueban una vacuna para niños
    Falta la vacuna en las clínicas | La vacuna protege a los ancianos | Un laboratorio fabricará la vacuna""")
THAI = lines("""
    แบตเตอรี่หมดเร็วมาก | ชาร์จแบตเตอรี่ไม่เข้า | อยากเปลี่ยนแบตเตอรี่จักรยาน
    แบตเตอรี่ร้อนตอนขี่ | แบตเตอรี่สำรองราคาเท่าไร | ถอดแบตเตอรี่ไม่ออก
    ประกันหมดอายุแล้ว | เคลมประกันอย่างไร | จักรยานมีประกันกี่ปี | ใบประกันหาย | ประกันไม่ครอบคลุมยาง | ต่อประกันได้ที่ไหน
    เบรกมีเสียงแหลม | ปรับเบรกจักรยานเอง | เบรกไม่ทำงานตอนฝนตก | สายเบรกขาด | เบรกแข็งเกินไป | ช่างซ่อมเบรกให้แล้ว""")
VIETNAMESE = lines("""
    Thời gian bảo hành của xe là bao lâu | Tôi bị mất phiếu bảo hành | Cửa hàng từ chối bảo hành khung
    Lốp có được bảo hành không | Tôi muốn gia hạn bảo hành | Trung tâm bảo hành ở đâu
    Phí giao hàng quá cao | Họ giao hàng chậm ba ngày | Có giao hàng ra đảo không
    Nhân viên giao hàng không gọi điện | Tôi muốn đổi địa chỉ giao hàng | Xe bị trầy khi giao hàng
    Động cơ kêu rất to | Động cơ bị nóng khi leo dốc | Nước vào động cơ sau cơn mưa
    Công suất của động cơ là bao nhiêu | Tôi cần thay động cơ | Xe có động cơ yếu quá""")


@pytest.mark.parametrize(
    ("hits", "query", "words"),
    [(THAI, "จักรยาน", ["แบตเตอรี่", "ประกัน", "เบรก"]), (VIETNAMESE, "xe", ["bảo hành", "giao hàng", "động cơ"])],
)
def test_words_that_spaces_do_not_part_are_whole(hits, query, words):
    assert {label.lower(): members for label, members in topics(hits, query).items()} == dict(
        zip(words, SIXES, strict=True)
    )


@pytest.mark.parametrize(
    ("text", "word"),
    [("ការធានាផុតកំណត់ហើយ", "ការធានា"), ("ລົດຖີບໝົດໄວຫຼາຍ", "ລົດຖີບ"), ("အာမခံသက်တမ်း ကုန်သွားပြီ", "အာမခံ")],
)
def test_khmer_lao_and_burmese_have_words(text, word):
    assert word in label_words([text])[0].split()


SETTINGS = [
    "We wrote about {} last spring",
    "Nobody explained {} to my lawyer",
    "A leaflet on {} came by post",
    "Her neighbour asked about {}, twice",
    "The judge mentioned {} in passing",
    "Is there a guide to {} for students?",
]


def saying(*phrases):
    """Six texts that have only the phrases in common, then six on something else."""
    return [setting.format(phrase) for setting, phrase in zip(SETTINGS, cycle(phrases))] + about("drums", 6)


@pytest.mark.parametrize(
    ("text", "word", "other"),
    [
        ("The organs", "organ", "The organization"),
        ("Two authors", "author", "The authority"),
        ("Los autores y las autoras", "autor", "Las autoridades y la autoridad"),
        ("Die Leitung und die Leitungen", "Leitung", "Der Leiter und die Leiter"),
    ],
)
def test_a_suffix_makes_another_word(text, word, other):
    assert matching([text, other], word) == [0]


def test_a_hit_with_another_word_of_the_same_stem_is_no_holder():
    police = [f"The {place} police authority arrested a burglar" for place in ["Oslo", "Lima", "Cairo"]]
    assert topics(saying("authors") + police)["authors"] == SIXES[0]


@pytest.mark.parametrize(
    ("spellings", "label"),
    [
        (("the Fair Credit Reporting Act", "the FCRA"), "Fair Credit Reporting Act (FCRA)"),
        (("Generative Adversarial Networks", "GANs"), "Generative Adversarial Networks (GANs)"),
        (("machine translation (MT)", "MT", "machine translation"), "machine translation (MT)"),
        (("the Department of Justice", "the DOJ"), "Department of Justice (DOJ)"),
    ],
)
def test_an_acronym_and_its_words_are_one_topic(spellings, label):
    hits = saying(*spellings)
    assert sorted(topics(hits, "kettle").values(), key=min) == SIXES[:2]
    assert matching(hits, label) == sorted(SIXES[0])
    keys = key_phrases(hits, "kettle")
    [key] = [key for key in keys if any(phrase in spelling for phrase in phrases_of(key) for spelling in spellings)]
    assert key == label


@pytest.mark.parametrize(
    ("query", "spellings", "word"),
    [
        ("reinforcement learning", ("RL", "RL", "reinforcement learning"), "RL"),
        ("FCRA", ("the FCRA", "the Fair Credit Reporting Act"), "Credit"),
        ("Saudi Arabia", ("Saudi Arabian", "Saudi Arabian", "Saudi Arabia"), "Arabia"),
    ],
)
def test_the_query_in_other_words_is_no_label(query, spellings, word):
    hits = saying(*spellings)
    assert any(word in label or label in query for label in key_phrases(hits) + list(topics(hits)))
    assert not [label for label in key_phrases(hits, query) + labels(cluster(hits, query)) if word in label]


def test_initials_that_fit_by_chance_join_nothing():
    assert matching(saying("RL", "red lentils"), "red lentils") == [1, 3, 5]


def test_an_acronym_with_two_meanings_keeps_them_apart():
    hits = saying("an automated teller machine (ATM)", "asynchronous transfer mode (ATM)")
    assert matching(hits, "teller") == [0, 2, 4]


def test_the_vocabulary_finds_an_acronym_as_it_is_written():
    hits = saying("the Fair Credit Reporting Act", "the new FCRA rule")
    assert topics(hits, vocabulary={"Law": ["new FCRA rule"]})["Law"] == {1, 3, 5}


@pytest.mark.parametrize(
    "name",
    [
        *["Capital One", "Chapter 7", "in vitro", "few-shot", "frost free", "Buenos Aires", "Formula One"],
        *["Down syndrome", "chapter 11"],
        *["Theresa May", "de novo", "off-grid", "vitamin A", "Apollo 11", "out-of-pocket", "gluten free"],
    ],
)
def test_a_name_is_whole(name):
    assert topics(saying(name), "kettle").get(name) == SIXES[0]
    assert name in key_phrases(saying(name), "kettle")


@pytest.mark.parametrize("name", ["Buenos Aires", "Estados Unidos", "El Salvador", "Los Ángeles"])
def test_a_spanish_name_is_whole(name):
    ends = ["viaja a {}", "vuelve de {} sin acuerdo", "critica a {}", "abre oficina en {}", "mira hacia {}", "deja {}"]
    starts = ["El ministro", "La cantante", "Un senador", "El banco", "La industria", "El entrenador"]
    hits = [f"{start} {end.format(name)}" for start, end in zip(starts, ends, strict=True)]
    assert topics(hits + SPANISH[6:]).get(name) == SIXES[0]


def test_a_word_with_several_numbers_is_no_label_alone():
    assert "Chapter" not in labels(cluster(saying("Chapter 7", "Chapter 13")))


@pytest.mark.parametrize(
    ("word", "hits"),
    [
        ("femoral", saying("the femoral artery", "a femoral neck", "femoral nerves")),
        ("Investigate", [f"Investigate {what}" for what in ["leaks", "slow start", "timeouts", "flaky tests"]]),
        ("demokratische", [f"Über die demokratische {what}" for what in ["Schule", "Kultur", "Ordnung", "Frage"]]),
        ("российские", [f"Это российские {what}" for what in ["банки", "войска", "школы", "дороги"]]),
    ],
)
def test_a_lone_adjective_or_verb_is_no_label(word, hits):
    hits = hits + GERMAN[:12] + ENGLISH[:12]
    assert word not in labels(cluster(hits)) + key_phrases(hits)


@pytest.mark.parametrize(
    ("base", "texts"),
    [
        ("Трамп", "Критика Трампа растёт | Сторонники Трампа вышли | Указ Трампа отменён | Вчера Трамп улетел"),
        ("Сирия", "Бои в Сирии | Беженцы из Сирии | Переговоры по Сирии сорваны | Теперь Сирия ждёт помощи"),
        ("стройка", "Много строек | Шум строек растёт | Список строек готов | Идёт стройка"),
        ("Kinder", "Spiele mit Kindern | Angst bei Kindern | Von Kindern lernen | Was Kinder essen"),
        (
            "digitale Medien",
            "Mit digitalen Medien | Sucht nach digitalen Medien | Recht in digitalen Medien | Über digitale Medien",
        ),
        ("Warszawa", "Korki w Warszawie | Wracam do Warszawy | Ceny w Warszawie rosną | Dziś Warszawa świętuje"),
    ],
)
def test_a_label_is_in_its_base_form(base, texts):
    language = "ru" if base >= "А" else "pl" if base == "Warszawa" else "de"
    assert base in topics([Hit("", text, language) for text in lines(texts)] + about("drums", 6))


@pytest.mark.parametrize(
    ("language", "base", "texts"),
    [
        ("fi", "sauna", "Saunan ovi on jumissa | Onko sauna auki | Saunan lauteet maalattiin | Avain saunaan"),
        ("tr", "otopark", "Biri otoparkta bekliyor | Işık otoparkta yanmıyor | Yeni otopark açıldı | Otoparkın kapısı"),
    ],
)
def test_the_base_form_has_no_ending_where_endings_are_added(language, base, texts):
    assert base in topics([Hit("", text, language) for text in lines(texts)] + about("drums", 6))


def test_a_russian_verb_or_form_of_the_query_is_no_label():
    texts = lines(
        "Снег, и лежал лев | Там лежал он, у льва | Лежал, как снег | Кто лежал, тот и видел | Снег и след льва"
        " | Я видел, что со львом | Видел, и ушёл от льва | Рядом со львом | За львом"
    )
    found = key_phrases([Hit("", text, "ru") for text in texts] + about("drums", 6), "лев")
    assert [label.lower() for label in found if not label.isascii()] == ["снег"]


def test_no_stop_word_of_another_of_the_lists_languages_is_a_label():
    mixed = [Hit("Marketing in the digital age", f"Zur Theorie der {word} und mehr", "en") for word in SUBJECTS]
    assert not {"Zur", "der", "und"} & set(" ".join(label_words(mixed + GERMAN)).split())
    assert "war" in label_words(["The war ended in the spring", *GERMAN])[0]


@pytest.mark.parametrize(
    ("form", "texts", "words"),
    [
        ("{} (dpa) - {}.", GERMAN, ["Brand", "Wahl", "Miete"]),
        ("{}, 3 feb (EFE).- {}.", SPANISH, ["incendio", "huelga", "vacuna"]),
        ("{}, Feb. 3 (Reuters) - {}.", ENGLISH, SUBJECTS),
        ("{}, March 3 — {}.", ENGLISH, SUBJECTS),
        ("{}, Texas, March 3, 2026 /PRNewswire/ -- {}.", ENGLISH, SUBJECTS),
        ("(ANSA) - {}, 3 MAR - {}.", ENGLISH, SUBJECTS),
        ("{}, 3 March, 2026 (BSS) : {}.", ENGLISH, SUBJECTS),
    ],
)
def test_a_dateline_groups_nothing(form, texts, words):
    hits = [form.format(city, text) for text, city in zip(texts, cycle(["Graz", "San José", "Graz"]))]
    assert label_words(hits) == label_words(texts)
    check_three(hits, words)


def test_a_subject_before_a_dash_is_no_dateline():
    ends = lines("leaks | rattles | is quiet | broke | smells | dries well | won't start | beeps | is late")
    hits = [f"{brand} – It {end}" for brand, end in zip(cycle(["Smeg", "Miele", "Bosch"]), ends)]
    assert set(topics(hits)) == {"Smeg", "Miele", "Bosch"}


def long_texts(form, names):
    """Each is three of the short texts on one subject."""
    bodies = [". ".join(ENGLISH[n // 6 * 6 + (n + step) % 6] for step in range(3)) for n in range(18)]
    return [form.format(name=name, body=body) for body, name in zip(bodies, cycle(names))]


@pytest.mark.parametrize(
    ("form", "brands"),
    [
        ("{name} – {body}.", ["Smeg"] * 6 + ["Miele"] * 6 + ["Gaggenau"] * 6),
        ("{name} – {body}. It is made by {name}.", ["Samsung", "Sony", "Apple"] * 6),
        ("{name} (Renewed) - {body:.40}", ["Samsung", "Sony", "Apple"] * 6),
    ],
)
def test_a_brand_before_a_description_is_no_dateline(form, brands):
    assert [words.split()[0] for words in label_words(long_texts(form, brands))] == brands


@pytest.mark.parametrize(
    ("form", "cities"),
    [
        ("{name}, May 3 – {body}.", ["Graz", "Leoben", "Graz"]),
        ("{name} (Reuters) - {body}.", ["Graz", "Leoben", "Graz"]),
    ],
)
def test_a_place_before_a_long_text_is_a_dateline(form, cities):
    assert not {words.split()[0] for words in label_words(long_texts(form, cities))} & set(cities)


def test_a_subject_before_a_colon_is_no_speaker():
    hits = [f"{subject.title()}: {text}" for subject, text in zip(cycle(SUBJECTS), ENGLISH[:9])] + ENGLISH[9:]
    assert all(words.startswith(tuple(map(str.title, SUBJECTS))) for words in label_words(hits)[:9])


PEOPLE = ["Maria Lopez", "Tom Okafor", "Priya Nair"]


@pytest.mark.parametrize(
    "write",
    [
        lambda name, text: f"Hi {name.split()[0]}, {text}",
        lambda name, text: f"Hi {name.split()[0]}, *{text}*",
        lambda name, text: f"Dear Ms. {name.split()[1]},\n{text}",
        lambda name, text: f"Hi {name.split()[0]}. {text}",
        lambda name, text: f"[10:02] {name.split()[0].lower()}: {text}",
        lambda name, text: f"Hallo {name}!\n{text}",
        lambda name, text: f"{text}.\nThanks, {name.split()[0]}",
        lambda name, text: f"{text}.\n{name}\nSenior support engineer",
        lambda name, text: f"{text}. {name}, Head of Sales",
        lambda name, text: Hit("", [text, name]),
        lambda name, text: f"27/12/2026, 14:05 - {name}: {text}",
        lambda name, text: f"[12/27/26, 2:05:09 PM] {name}: {text}",
        lambda name, text: f"{name}  [2:05 PM]\n{text}",
        lambda name, text: f"[2:05 PM] {name}\n{text}",
        lambda name, text: f"{name}, [27.12.2026 14:05]\n{text}",
        lambda name, text: f"{name.split()[0].lower()} — 12/27/2026 2:05 PM\n{text}",
        lambda name, text: f"By {name}\n{text}",
        lambda name, text: f"By {name}\nOslo (Reuters) - {text}",
        lambda name, text: f"{name}, hello! {text}",
        lambda name, text: f"Buonasera {name},\n{text}",
        lambda name, text: f"{name.split()[0]} merhaba,\n{text}",
    ],
)
def test_those_who_write_or_are_written_to_are_no_topic(write):
    hits = [write(name, text) for text, name in zip(ENGLISH, cycle(PEOPLE))]
    assert not set(" ".join(key_phrases(hits)).split()) & set(" ".join(PEOPLE).split())
    check_three(hits, SUBJECTS)


def test_a_person_whom_the_texts_are_about_is_a_topic():
    hits = [Hit("", [text, "Tom Okafor"]) for text in saying("Maria Lopez")[:6]] + ENGLISH[:12]
    assert topics(hits)["Maria Lopez"] == SIXES[0]


@pytest.mark.parametrize(
    "notice",
    [
        "<Media omitted>",
        "<Medien ausgeschlossen>",
        "\u200eimage omitted",
        "[Photo]",
        "This message was deleted",
        "Se eliminó este mensaje",
        "<@U02{}> has joined the channel",
        "Missed voice call",
        "(file attached)",
        "Jo shared a file",
    ],
)
@pytest.mark.parametrize("sender", ["", "3/2/26, 14:05 - {}: "])
def test_an_apps_notices_are_no_topic_in_a_chat(notice, sender):
    said = ENGLISH + [notice.format(n) for n in range(5)]
    check_three([sender.format(name) + text for text, name in zip(said, cycle(PEOPLE))], SUBJECTS)


def test_a_dateline_needs_no_dash():
    form = "{}, 3 февраля. /ТАСС/. {}."
    hits = [Hit("", form.format(city, text), "en") for text, city in zip(ENGLISH, cycle(["Oslo", "Bergen", "Oslo"]))]
    check_three(hits, SUBJECTS)


@pytest.mark.parametrize("ending", ["<nil>", "[Errno 2]", "(timeout)"])
def test_a_line_that_ends_in_brackets_is_no_notice(ending):
    assert label_words([f"{text}: {ending}" for text in ENGLISH])[0].startswith(label_words(ENGLISH)[0])


@pytest.mark.parametrize("start", ["", "[2026-12-27 10:10:00] production.ERROR: ", "2026-12-27 10:10:00 - api: "])
def test_a_log_with_many_odd_lines_is_no_chat(start):
    said = ENGLISH + [f"Disk full on volume {n}" for n in range(6)] + [f"node{n} has left the ring" for n in range(3)]
    assert set(range(18, 24)) in topics([start + text for text in said]).values()


def test_a_heading_that_starts_like_a_greeting_stays():
    assert "Reisezeit" in label_words(["Beste Reisezeit: Thailand im Winter"])[0]


@pytest.mark.parametrize("name", ["St. Louis", "Mt. Fuji"])
def test_a_clipped_word_does_not_end_a_name(name):
    assert name in topics(saying(name)[:6] + ENGLISH[:12])


def test_what_follows_a_colon_is_no_footer():
    kinds = ["Connection to database timed out", "Disk usage above threshold", "Certificate renewed for tenant"]
    hits = [f"Dec 27 10:{n:02}:09 web{n % 2} app[{100 + n}]: {kinds[n // 6]}" for n in range(18)]
    assert sorted(member_sets(cluster(hits)), key=min) == SIXES


@pytest.mark.parametrize("stamp", ["[Sun Dec 27 01:14:09 2026]", "27.12.2026 01:14 Uhr MEZ", "2026-12-27 01:14:09 MSK"])
def test_no_word_of_a_timestamp_is_read(stamp):
    assert label_words([f"{stamp} copper spout"], language="en") == ["copper spout"]


@pytest.mark.parametrize(
    "stamp",
    [
        "2026-12-27T00:{:02}:09.100Z",
        "[27/Dec/2026:00:{:02}:09 +0000]",
        "Sun Dec 27 00:{:02}:09 UTC 2026",
        "12/27/26 1:{:02} PM",
    ],
)
def test_each_kind_of_log_line_is_a_topic_and_no_time_is(stamp):
    kinds = {"Failed password for user u{} from 10.0.0.7": 58, "Backup job {} failed: disk quota exceeded": 32}
    kinds["Worker {} left the pool after a failed heartbeat"] = 10
    hits = [f"{stamp.format(n)} {kind.format(n)}" for kind, count in kinds.items() for n in range(count)]
    result = cluster(hits, "failed")
    assert member_sets(result) == [set(range(58)), set(range(58, 90)), set(range(90, 100))]
    keys = key_phrases(hits, "failed")
    assert all(any(key in kind for kind in kinds) for key in labels(result) + keys)
    assert all(any(key in kind for key in keys) for kind in kinds)


@pytest.mark.parametrize(
    "text",
    [
        "Flights From: London Date: 3 May to Paris, with a copper spout",
        "Your trip\nFrom: London\nDate: 3 May\nTo: Paris\nBring the copper spout",
        "A book came out. On 24 November 1859 Darwin wrote: the copper spout leaks",
        "The case ended. On 3 May 2019 the judge wrote: the copper spout leaks",
        "Ein Brief. Am 3. Mai 1912 schrieb Kafka an Brod: copper spout",
        "Train From: Paris Date: 3 May. Ask help@example.com about the copper spout",
        "The spout broke. On 3 May 2021 at 10:30 the inspector wrote: it is of copper",
        "He spoke of the war. Sincerely, I believe that the copper spout leaks",
        "The card said little. Best wishes, it read, and a copper spout was enclosed",
        "Great kettle.\n--\nDescaling is easy with a copper spout",
        "Hello Copper, the cat with a spout, turns fifty",
        "Doses\n>5 mg harm the copper spout",
    ],
)
def test_prose_is_not_cut_off_as_mail(text):
    assert matching([text], "copper spout") == [0]


@pytest.mark.parametrize(("word", "code"), [("straße", "de"), ("weiß", "de"), ("κόσμος", "el")])
def test_a_word_has_its_frequency_whatever_its_letters(word, code):
    assert usage.frequencies([word], languages.named(code))[0] > usage.RARE + 10


@pytest.mark.parametrize(("blocked", "plural"), [("index", "CAT Indices"), ("child", "children"), ("mice", "mouse")])
def test_an_irregular_plural_is_blocked_too(blocked, plural):
    assert plural in topics(saying(plural), "kettle")
    found = labels(cluster(saying(plural), "kettle", blocked_labels=[blocked]))
    assert not [label for label in found if plural.split()[-1] in label]


def test_a_title_that_starts_like_a_greeting_is_a_topic():
    hits = [f"{title}, {kind}" for title in ("Dear John", "Hey Jude") for kind in ("a novel", "a song", "the film")]
    assert {"Dear John", "Hey Jude"} & set(key_phrases(hits + ENGLISH[6:])) or {"John", "Jude"} <= set(
        key_phrases(hits + ENGLISH[6:])
    )
    assert matching(hits, "Dear John") == [0, 1, 2]


def test_one_person_who_is_greeted_on_any_subject_is_no_topic():
    hits = [f"Hi Maria, {text}" if n % 2 else text for n, text in enumerate(ENGLISH)]
    assert label_words(hits) == label_words(ENGLISH)


def test_a_signature_is_no_evidence_but_can_be_matched():
    hits = ["The copper spout. Regards, the help desk", "The lid.\nKind regards,\nJo"]
    assert label_words(hits) == ["copper spout", "lid"]
    assert matching(hits, "help desk") == [0]


UKRAINIAN = """Опалення не працює | Маємо проблему з опаленням | Тиск в опаленні впав | Рахунок за опалення величезний
    Наше опалення вночі шумить | Заміна опалення буде завтра | Хтось зайняв місце на парковці | Парковка безкоштовна?
    Перепустка на парковку | Шлагбаум біля парковки | Світло над парковкою | На парковці намалювали розмітку
    Ліфт застряг | Перевіряли кабіну ліфта | У ліфті пахне димом | Ремонт ліфту дорогий | Двері ліфта | Їхати ліфтом"""
HEBREW = """החימום לא עובד | מי מזמין טכנאי לחימום | יש בעיה בחימום | אין חימום בדירה | חשבון החימום גבוה
    החימום מרעיש | מישהו תפס את החניה | צריך אישור לחניה | יש חניה בשבת | צבעו קווים בחניה | השער של החניה
    הכניסה לחניה | המעלית תקועה | בודק הגיע למעלית | אמא בלי מעלית | ריח עשן במעלית | דלת המעלית | נתקעתי במעלית"""


@pytest.mark.parametrize(
    ("texts", "words"), [(UKRAINIAN, ["опалення", "парковка", "ліфт"]), (HEBREW, ["חימום", "חניה", "מעלית"])]
)
def test_a_language_without_a_stemmer_loses_its_affixes(texts, words):
    found = {label.lower(): members for label, members in topics(lines(texts)).items()}
    assert found == dict(zip(words, SIXES, strict=True))


def test_a_name_with_a_foreign_stop_word_leaves_its_text_english():
    texts = ["Floods hit {} after heavy rain", "Police in {} arrested two men", "Rents in {} keep rising"]
    hits = [text.format("Rio de Janeiro") for text in texts] + saying("Rio de Janeiro")[:3] + ENGLISH[:12]
    assert cluster(hits).languages == ("English",)
    assert topics(hits)["Rio de Janeiro"] == SIXES[0]


def test_a_name_before_a_greeting_is_no_topic():
    texts = lines("Лифт застрял | Парковка занята | Батарея течёт | Кран сломан | Окно разбито | Дверь скрипит")
    hits = [f"{name}, добрый день!\n{text}" for text, name in zip(texts, cycle(["Ольга", "Сергей Иванович"]))]
    assert label_words(hits, language="ru") == label_words(texts, language="ru")
