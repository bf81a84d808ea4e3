"""Quoted mail and signatures group nothing and label nothing."""

import pytest

from clustering import Hit
from tests.clustering.reading import label_words
from tests.clustering.samples import labels, member_sets

SUBJECTS = [
    "Limescale builds up. Vinegar removes limescale. Hard water leaves limescale. Limescale flakes float in my tea. "
    "Citric acid for limescale. Thick white limescale",
    "The invoice is wrong. Please resend the invoice. My invoice lacks the tax. Invoice paid twice. "
    "Invoice address changed. Overdue invoice reminder",
    "The cable is frayed. A longer cable please. My cable gets hot. Cable chewed by the dog. "
    "Spare cable wanted. Loose cable plug",
]
OWN = [text for subject in SUBJECTS for text in subject.split(". ")]
QUOTES = [
    "Thank you for contacting the Help Desk about your kettle. Your ticket of {day} March has been logged with our "
    "support team. An agent will answer within two working days. Quote your kettle ticket number in every reply.",
    "Dear customer, our spring newsletter brings kettle bargains. Members collect double loyalty points until {day} "
    "April. Visit the showroom for a kettle demonstration. Unsubscribe through your profile settings.",
]
HEADERS = [
    "On {day} March, Help Desk wrote:\n",
    "-----Original Message-----\nFrom: Sales Office\nSent: {day} April 2021\nSubject: Newsletter\n",
]


def mails(write):
    return [
        write(own, HEADERS[day % 2].format(day=day), QUOTES[day % 2].format(day=day), day)
        for day, own in enumerate(OWN, 1)
    ]


FORMS = {
    "lines": lambda own, header, quote, day: f"{own}.\n\n{header}{quote}",
    "one line": lambda own, header, quote, day: " ".join(f"{own}. {header}{quote}".split()),
    "marked": lambda own, header, quote, day: f"{own}.\n{HEADERS[0].format(day=day)}> " + quote.replace(". ", ".\n> "),
    "answer below": lambda own, header, quote, day: "> " + quote.replace(". ", ".\n> ") + f"\n\n{own}.",
    "some headers lost": lambda own, header, quote, day: Hit("", [f"{own}.", quote if day > 12 else header + quote]),
    "all headers lost": lambda own, header, quote, day: Hit("", [f"{own}.", *quote.split(". ")[day % 4 // 2 :]]),
    "only the quote matched": lambda own, header, quote, day: Hit(f"Re: {own}", quote.split(". ")[day % 4 // 2 :]),
}


@pytest.mark.parametrize("form", FORMS)
def test_nothing_of_a_quote_is_read(form):
    assert label_words(mails(FORMS[form]), "kettle") == label_words(OWN)


@pytest.mark.parametrize("algorithm", ["ants"])
@pytest.mark.parametrize("form", FORMS)
def test_the_topics_are_the_subjects(run, form):
    result = run(mails(FORMS[form]))
    assert sorted(member_sets(result), key=min) == [set(range(start, start + 6)) for start in (0, 6, 12)]
    assert sorted(map(str.lower, labels(result))) == ["cable", "invoice", "limescale"]


@pytest.mark.parametrize(
    "rest",
    [
        "\nOn Mon, Mar 5, 2021 at 9:30 AM Jo Doe <jo@example.com>\nwrote:\nThe drum",
        "\nLe 5 mars 2021, Jo a écrit :\nThe drum",
        "\nAm 05.03.2021 um 09:30 schrieb Jo Doe:\nThe drum",
        "\n---------- Forwarded message ---------\nThe drum",
        " From: Jo Doe Sent: Monday To: Sales Subject: drum",
        "\n-- \nJo Doe, Help Desk",
        " Kind regards, Jo Doe, Help Desk",
        "\nThanks,\nJo Doe\nHelp Desk",
        "\nSent from my iPhone",
    ],
)
def test_mail_programs_and_signatures(rest):
    assert label_words([f"The copper spout.{rest}"], language="en") == ["copper spout"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("On 5 March, Help Desk wrote:\n> The copper spout\n> leaks", "copper spout leaks"),
        ("-----Original Message-----\nFrom: Jo\nTo: Sales\nThe copper spout", "copper spout"),
        ("A letter. On copper, Darwin wrote: spouts leak", "letter copper Darwin wrote spouts leak"),
        ("A letter. Regards to the copper spout", "letter Regards copper spout"),
        ("A letter. With regards to the copper spout", "letter regards copper spout"),
    ],
)
def test_a_hit_that_is_only_a_quote_is_read_and_so_is_prose(text, words):
    assert label_words([text]) == [words]
