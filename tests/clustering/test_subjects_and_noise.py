"""Real subjects stay labels, whatever shape they have, and what only looks like one does not become one."""

import random
from itertools import cycle

import pytest

from clustering import Hit, cluster, key_phrases, matching
from clustering.text import cleaning
from tests.clustering.samples import labels
from tests.clustering.test_labels import ENGLISH, GERMAN, SIXES, SPANISH, SUBJECTS, check_three, lines, topics

GOODS = lines("kettle | lantern | rucksack | blender | drill | tent | mixer | saw | stove | sander | toaster | compass")


def test_tags_are_topics_beside_a_value_in_brackets():
    tags = ["camping gear", "kitchen", "power tools", "gift idea"]
    hits = [
        Hit(f"{good.title()} {n}", [tags[n % 4], *["(refurbished)"] * (n < 3)])
        for n, good in enumerate([*GOODS, "axe", "mug", "pan", "rope"])
    ]
    found = topics(hits)
    assert [found.get(tag) for tag in tags[:3]] == [set(range(n, 16, 4)) for n in range(3)]
    assert topics(hits, vocabulary={"Outdoors": ["camping gear"]})["Outdoors"] == set(range(0, 16, 4))


def test_a_brand_before_a_dash_is_a_label():
    brands, kinds = (
        ["Bosch", "Miele", "Siemens"],
        lines("quiet dishwasher | slim oven | large freezer | fast dryer | small hob | black hood"),
    )
    hits = [f"{brand} - {kind} with a timer, model {n}" for brand in brands for n, kind in enumerate(kinds)]
    assert set(key_phrases(hits)) >= set(brands)
    assert matching(hits, "Bosch") == sorted(SIXES[0])


@pytest.mark.parametrize("title", [lambda n: "", lambda n: f"Ticket {n}"])
def test_a_complaint_that_looks_like_a_notice_is_a_topic(title):
    hits = ENGLISH[:6] + ENGLISH[12:] + [Hit(title(n), "Invoice number omitted") for n in range(5)]
    assert [members for label, members in topics(hits).items() if "invoice" in label.lower()] == [set(range(12, 17))]
    assert matching(hits, "invoice number") == list(range(12, 17))


@pytest.mark.parametrize(
    ("language", "label", "texts"),
    [
        (
            "es",
            "información",
            "Falta información | Pido informacion | Sin informacion del envío | Más información | Quiero informacion",
        ),
        (
            "fr",
            "sécurité",
            "La sécurité du lieu | Souci de securite | Une securite faible | Avis de securite | Quelle sécurité",
        ),
        (
            "pt",
            "manutenção",
            "A manutenção atrasou | Pedido de manutencao | Sem manutencao | Custo da manutencao | Nova manutenção",
        ),
        (
            "pl",
            "ładowarka",
            "Nowa ładowarka | Moja ladowarka iskrzy | Ta ladowarka grzeje | Brak ładowarki | Czy ladowarka pasuje",
        ),
        ("pl", "bateria", "Wymieniam baterię | Brak baterii | Słaba bateria | Kupiłem baterię | Koszt baterii"),
        ("ar", "أمراض", "السكري وأمراض | الضغط وأمراض | توجد أمراض | السمنة وأمراض | علاج لأمراض"),
        ("ar", "النفط", "سعر جديد للنفط | مخزون للنفط | تصدير النفط | الغاز والنفط | شركة للنفط"),
    ],
)
def test_all_spellings_of_a_word_are_one_topic_under_its_proper_form(language, label, texts):
    found = topics([Hit("", text, language) for text in lines(texts)] + ENGLISH[:12])
    assert found.get(label) == set(range(5)), found


def test_an_arabic_question_word_is_no_label():
    hits = [
        f"هل {word} {end}"
        for word in ("البطارية", "الضمان", "التوصيل")
        for end in lines("جيدة | متوفرة | مجاني | سريع | ممكن | غالي")
    ]
    assert not [label for label in labels(cluster(hits)) + key_phrases(hits) if "هل" in label.split()]


@pytest.mark.parametrize(
    "mask", ["XXXX", "[REDACTED]", "<PERSON>", "[phone number]", "<EMAIL_ADDRESS>", "{NAME}", "[NAME_1]", "*****"]
)
def test_a_mark_for_removed_data_is_no_label(mask):
    hits = [f"{text}, says {mask} today" if n % 2 else text for n, text in enumerate(ENGLISH)]
    check_three(hits, SUBJECTS)


@pytest.mark.parametrize(
    "record",
    [
        lambda n: f"Order {4100 + n} was closed automatically by the billing robot after {n} days",
        lambda n: (
            f"Reminder {n}: the parcel of {['Ann', 'Bob', 'Eve'][n % 3]} was moved to the depot by the night scheduler"
        ),
        lambda n: ["No comment", "N/A", "no comments.", "Nothing to add", "n/a"][n % 5],
        lambda n: ["Keine Angabe", "k.A."][n % 2],
    ],
)
def test_a_systems_records_and_non_answers_go_to_other(record):
    hits = ENGLISH + [record(n) for n in range(20)]
    check_three(hits, SUBJECTS)
    assert set(key_phrases(hits)) == set(SUBJECTS)


def test_politeness_is_no_label_in_any_language():
    letters = {
        "Dear Customer Support,\n{}.\nThank you in advance.\nBest regards": ENGLISH,
        "Sehr geehrter Kundendienst,\n{}.\nVielen Dank im Voraus.\nMit freundlichen Grüßen": GERMAN,
        "Estimado equipo de soporte,\n{}.\nGracias de antemano.\nAtentamente": SPANISH,
    }
    hits = [form.format(text) for form, texts in letters.items() for text in texts]
    found = labels(cluster(hits)) + key_phrases(hits)
    assert len(found) > 6
    assert not [label for label in found if any(label in form for form in letters)]


def test_copies_of_one_mail_are_one_piece_of_evidence():
    mail = "Our office on Maple Street stays shut on Friday, so parcels go to the porter"
    assert set(key_phrases(ENGLISH + [mail] * 30)) == set(SUBJECTS)


def test_the_hits_that_answer_a_question_name_its_topics():
    chance = random.Random(0)
    asides = lines(
        "for the team | this quarter | on the portal | with a form | by email | in writing | next week | at once"
    )
    answers = [
        f"To request parental leave, ask about {what} {aside}"
        for what in ("childcare benefits", "the birth certificate")
        for aside in asides[:4]
    ]
    others = [
        f"Send a request about {what} {aside}"
        for what in ("the laptop", "a database", "the firewall")
        for aside in asides
    ]
    hits = [Hit("", text, score=9 + chance.random()) for text in answers] + [
        Hit("", text, score=2.0) for text in others
    ]
    assert set(key_phrases(hits, "how do I request parental leave")[:2]) == {"childcare benefits", "birth certificate"}
    assert not {"laptop", "database", "firewall"} & set(key_phrases(hits, "how do I request parental leave"))


@pytest.mark.parametrize("scores", [[None], [3.0, 2.0, 1.0]])
def test_a_stop_word_in_the_query_changes_no_key(scores):
    hits = [Hit("Kettle", text, score=score) for text, score in zip(ENGLISH, cycle(scores))]
    assert key_phrases(hits, "the kettle") == key_phrases([Hit("Kettle", text) for text in ENGLISH], "kettle") != []


def test_a_character_reference_of_thousands_of_digits_is_passed_over():
    assert cleaning.clean(f"copper &#{'7' * 4400}; spout") == "copper spout"


def test_confidence_is_higher_for_subjects_than_for_chatter():
    chatter = [
        f"{start} {end}"
        for start in lines("I think it is | They said it was | We found it")
        for end in lines("fine | odd | late | a matter of time | the usual result")
    ]
    assert cluster(chatter).confidence < cluster(ENGLISH).confidence <= 1
    assert cluster(ENGLISH, algorithm="ants-2007").confidence is None


def test_one_product_is_one_key_in_a_list_of_several_languages():
    names = {"en": "the Zentra cloud storage", "de": "den Zentra Speicherdienst", "es": "el almacenamiento Zentra"}
    openings = {"en": lines("We bought | I cannot open | Please renew | They moved | Who runs | We tested")}
    openings |= {
        "de": lines("Wir kaufen | Ich öffne | Sie prüfen | Er sucht"),
        "es": lines("Uso | Falla | Pagamos | Abrí"),
    }
    hits = [Hit("", f"{opening} {names[code]}", code) for code in names for opening in openings[code]]
    assert sum("Zentra" in key for key in key_phrases(hits + ENGLISH[:12], "Zentra")) == 1
