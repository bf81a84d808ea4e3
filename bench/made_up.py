"""Small made-up lists whose grades are known by construction, for fitting the ranker. They are model-labelled.

The graded collections have few short lists, and none with a form's headings, tags or a sender beside each text.
Here each list has a few subjects, in sentences that say nothing else, and one such complication. A subject is great,
a word that belongs to it is good, and any other phrase is dull.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from bench.graded import Collection, Search, plain
from clustering import Hit

NAME = "made-up"
LISTS = 700


def _some(text: str) -> list[str]:
    return [one.strip() for one in text.replace("\n", "|").split("|") if one.strip()]


@dataclass(frozen=True)
class Wording:
    """What the lists of one language are made of."""

    subjects: list[str]
    sentences: list[str]
    verbs: list[str]  # which open a text, before a subject
    adjectives: list[str]


WORDINGS = {
    "en": Wording(
        _some("""mortgage | pension | thermostat | gearbox | allergy | firewall | tuition | visa | hospital | museum
        school | payment | contract | window | garden | salary | engine | camera | tax | water | library | insurance
        heat pump | parking permit | credit limit | solar panels | leg press | chest freezer | bench vice | power bank
        blood pressure | fire alarm | data export | night shift | board game | sick leave | search box | price list
        Air Force One | Title IX | Route 66 | Section 8 | Windows 11 | type 2 diabetes | in situ | ad hoc | sugar free
        self-service | opt-out | end-to-end encryption | vitamin D | Hong Kong | Bank of Japan | San Diego | Will Smith
        World Health Organization | Red Cross | Kubernetes | Zyrtec | Bluetooth | VPN | USB-C | F# | 5G | TX-900"""),
        _some("""My sister brought up {} again | Who can tell us more about {}? | They argued over {} all evening
        A note on {} is pinned to the door | I never understood {} | We were promised {}, and waited | Ask him about {}
        The speaker skipped {} entirely | Nothing was decided on {} | She wrote a page about {} for her class
        Where do I start with {}? | He blames {} for the delay | An old friend warned me about {} | {} came up at lunch
        {} is still unclear to me | Our team looked at {} and moved on | Thoughts on {} | {}: a few remarks | Why {}?
        The meeting ended before {} was raised | Please send details of {} soon | I am unhappy with {} so far
        {} for beginners | {} in a hurry | {} on a budget | {} after a year | {} that lasts | What to know about {}"""),
        _some(
            "Fix the | Update a | Check | Review the | Improve | Delete a | Enable | Show the | Consider | Replace the"
        ),
        _some("lateral | annual | regional | additional | chronic | excellent | previous | internal | urgent | renal"),
    ),
    "de": Wording(
        _some(
            """Holz | Wasser | Garten | Gericht | Strom | Lohn
            Rente | Heizung | Steuer | Fahrrad | Schule | Urlaub | Kredit | Wärmepumpe | Bad Homburg
            grüner Strom"""
        ),
        _some("""Meine Schwester fragt nach dem Thema {} | {} bleibt für uns ein Rätsel | Wer weiß etwas über {}?
        Gestern ging es wieder um {} | {}: einige Gedanken | Wir streiten oft über {} | {} ist nicht leicht zu erklären
        Ein Freund schrieb mir wegen {} | Alles über {} | Niemand sprach von {} und das ist schade"""),
        _some("Zeigt die | Prüfen Sie | Ändert den | Bietet eine"),
        _some("politische | wichtige | regionale | moderne | soziale"),
    ),
    "es": Wording(
        _some("hipoteca | sequía | turismo | factura | Santa Fe | Naciones Unidas | energía solar | banco de sangre"),
        _some("""Mi hermana preguntó por {} | Nadie habló de {} en la cena | {}: algunas ideas | Todo sobre {}
        ¿Quién sabe algo de {}? | Ayer discutieron sobre {} otra vez | Un amigo me escribió sobre {} | Dudas con {}
        {} sigue sin resolverse | El jefe evitó mencionar {} al final"""),
        _some("Muestra el | Permite la | Ofrece un | Utilizando el"),
        _some("importante | regional | último | principal"),
    ),
    "fr": Wording(
        _some("retraite | chauffage | imprimante | facture | Côte d'Azur | pompe à chaleur | carte bancaire | vélo"),
        _some("""Ma sœur a encore parlé de {} | Qui connaît bien {} ? | {} : quelques idées | Tout sur {}
        Hier nous avons discuté de {} | Un ami m'écrit au sujet de {} | {} reste un mystère pour nous
        Personne ne pense à {} le matin | Des doutes sur {}"""),
        _some("Permet le | Gère un | Contient le | Offrant une | Propose le"),
        _some("principal | important | régional | dernier"),
    ),
    "ru": Wording(
        _some("ипотека | пенсия | отопление | транспорт | музей | налог | Казань | футбол"),
        _some("""{} и вся правда об этом | Снова {} у всех на устах | Вчера обсуждали тему: {} | {}: несколько мыслей
        Почему {} так волнует людей | Друг написал, что {} его тревожит | {} остаётся загадкой | Опять {}"""),
        _some("Стоял | Показывает | Сказал, что | Нашли"),
        _some("московские | важные | местные | главные"),
    ),
    "zh": Wording(
        _some("油价 | 高铁 | 留学 | 基金 | 篮球 | 疫苗 | 手机 | 养老金 | 新能源汽车 | 电影"),
        _some("""朋友又问起了{} | {}是大家关心的事 | 昨天我们聊了{} | 关于{}的几点想法 | 谁了解{} | {}到底怎么样
        没有人提到{} | 专家谈{} | {}将有变化"""),
        _some("发布 | 提供 | 表示"),
        _some("重要的 | 最新的"),
    ),
}
_QUERIES = _some("lamp | bicycle | office | holiday | printer")
_PEOPLE = _some("Anna Keller | Raj Patel | Sofia Marin | Ben Adeyemi | Kenji | Olivia | Marco | Fatima Noor")
_PLACES = _some("Linz | Porto | Denver | Osaka | Lyon | Nairobi | Turin | Perth | Gdansk | Cork | Accra | Tampere")
_BRANDS = _some("Makita | Philips | Lenovo | Canon | Siemens | Garmin | Dyson | Tefal | Sony | Logitech")
_TAGS = _some("waterproof | cordless | stainless steel | organic | foldable | outdoor | kitchen | travel | refurbished")
_HEADINGS = _some("Next actions | Expected result | Background | Additional information | How to test | Summary")
_TEMPLATES = _some("""On Tuesday a {} caused the delay in {place} | For the {place} branch, see {} first
    To get to {place}, see {}
    Our {} failed again, says a clerk in {place} | The {} needs a check before the trip to {place}
    Someone in {place} asked to use the {} twice | They found the {} and left for {place} | {} arrived late in {place}
    In {place} we studied {} with care | {place} staff report that {} works well | Try {} today in {place}""")
_DETAILS = {
    "Bread baking": "baking soda | yeast | flour | crust | sourdough | oven | kneading | rye | starter | dough",
    "Sailing": "life jacket | mast | rudder | keel | harbour | knots | spinnaker | tide | anchor | regatta",
    "Tax return": "deduction | receipt | refund | audit | income | deadline | allowance | accountant",
    "Bee keeping": "royal jelly | hive | honey | queen | swarm | pollen | wax | smoker | nectar | mites",
    "Chess": "time control | gambit | endgame | bishop | castling | checkmate | pawn | opening | rating",
    "Asthma": "inhaler | wheezing | peak flow | dust mites | steroids | airways | cough",
    "Plumbing": "ball valve | siphon | washer | solder | drain | copper pipe | gasket",
    "Wrist injury": "splint | sprain | tendon | swelling | cast | grip | ligament | bruise",
}
_ENDS = _some("""in winter | for children | was late | with no fee | by post | costs more | at night | that works
    abroad | is overdue | for a week | on request | has changed | without help | next door | looks wrong | in stock
    since May | for guests | went missing | from home | as a gift | needs work | at last | under review | too soon
    of my own | came back | before noon | in pairs""")
_FAULTS = _some("""failed login | mailbox is full | certificate expired | replica lag | checksum mismatch
    lease timeout | permission denied | out of memory | license expired | broken pipe""")


@dataclass
class Draft:
    """A list in the making."""

    chance: random.Random
    wording: Wording
    hits: list[Hit] = field(default_factory=list)
    grades: dict[str, str] = field(default_factory=lambda: defaultdict(lambda: "dull"))

    def change(self, change: Callable[[Hit], Hit], share: float = 1.0) -> None:
        self.hits = [change(hit) if self.chance.random() < share else hit for hit in self.hits]

    def few(self, words: list[str], grade: str) -> Callable[[], str]:
        """Draws one of two or three of the words, which get this grade."""
        chosen = self.chance.sample(words, self.chance.randint(2, 3))
        self.grades.update({plain(word): grade for word in chosen})
        return lambda: self.chance.choice(chosen)


class MadeUpSearch(Search):
    def grade(self, label: str) -> str:
        return self.grades[plain(label)]


def lists() -> Iterator[tuple[Collection, Search, str, list[Hit]]]:
    """Each list's collection, grades, query and hits."""
    collection = Collection(NAME, None, [Search("", "list")])
    for number in range(LISTS):
        chance = random.Random(number)
        code = "en" if number % 5 > 1 else chance.choice(list(WORDINGS))
        draft = _subjects(Draft(chance, WORDINGS[code]))
        chance.choice(_IN_ENGLISH if code == "en" else _IN_ANY_LANGUAGE)(draft)
        query = chance.choice(_QUERIES) if code == "en" and chance.random() < 0.6 else ""
        if query and (said := [one for one in _QUERIES if one in _text(draft.hits[0]).lower()]):
            query = said[0]
        elif query:
            draft.change(
                lambda hit, query=query: Hit(hit.title, [*_values(hit), f"The {query}"]), chance.choice([0.5, 1])
            )
        yield collection, MadeUpSearch(str(number), "list", draft.grades), query, draft.hits


def _subjects(draft: Draft) -> Draft:
    chance, sentences = draft.chance, draft.wording.sentences
    length, is_titled = chance.choice([1, 1, 1, 2]), chance.random() < 0.2
    for subject in chance.sample(draft.wording.subjects, chance.randint(2, 5)):
        draft.grades[plain(subject)] = "great"
        for sentence in chance.sample(sentences, chance.randint(3, 7)):
            text = ". ".join(
                [sentence.format(subject), *(chance.choice(sentences).format("that") for _ in range(length - 1))]
            )
            text = text if draft.wording is WORDINGS["en"] else sentence.format(subject)
            draft.hits.append(Hit(text, "") if is_titled else Hit("", text))
    return draft


def _values(hit: Hit) -> list[str]:
    return [hit.snippet] if isinstance(hit.snippet, str) else list(hit.snippet)


def _text(hit: Hit) -> str:
    return f"{hit.title}{hit.snippet}"


def _nothing(draft: Draft) -> None:
    pass


def _verbs(draft: Draft) -> None:
    """Several texts share only the verb that opens them."""
    for verb in draft.chance.sample(draft.wording.verbs, 2):
        things = draft.chance.sample(draft.wording.subjects, draft.chance.randint(4, 7))
        draft.hits += [Hit("", f"{verb} {thing}") for thing in things]
        draft.grades.update({plain(thing): "great" for thing in things})


def _grid(draft: Draft) -> None:
    """Every text is one of a few verbs, and one of a few subjects."""
    verb, subjects = (
        draft.few(draft.wording.verbs, "dull"),
        [one for one in draft.wording.subjects if plain(one) in draft.grades],
    )
    draft.hits = [
        Hit("", f"{verb()} {draft.chance.choice(subjects)}, {place}{n}") for n in range(3) for place in _PLACES
    ]


def _adjective(draft: Draft) -> None:
    """Several texts share only an adjective, each before another noun."""
    adjective = draft.chance.choice(draft.wording.adjectives)
    things = draft.chance.sample(draft.wording.subjects, draft.chance.randint(4, 6))
    draft.hits += [Hit("", draft.chance.choice(draft.wording.sentences).format(f"{adjective} {one}")) for one in things]
    draft.grades.update({plain(thing): "great" for thing in things})


def _bare(draft: Draft) -> None:
    """Each text is only its subject and a place."""
    subjects = [one for one in draft.wording.subjects if plain(one) in draft.grades]
    form = draft.chance.choice(["{0}, {1}", "{1}: {0}.", "{0} ({1})"])
    draft.hits = [
        Hit("", form.format(draft.chance.choice(subjects), f"{place}{'ia' * n}")) for n in range(2) for place in _PLACES
    ]


def _senders(draft: Draft) -> None:
    person = draft.few(_PEOPLE, "off")
    forms = [lambda text: [person(), text], lambda text: [text, person()], lambda text: f"{person()}: {text}"]
    form = draft.chance.choice([*forms, lambda text: f"{text}.\n{person()}\nCustomer care"])
    draft.change(lambda hit: Hit("", form(_text(hit))))


def _datelines(draft: Draft) -> None:
    place, sentences = draft.few(_PLACES, "off"), draft.wording.sentences
    draft.change(
        lambda hit: Hit(
            "",
            " ".join(
                [f"{place()} – {_text(hit)}.", *(f"{one.format('it')}." for one in draft.chance.sample(sentences, 6))]
            ),
        )
    )


def _headings(draft: Draft) -> None:
    heading, form = draft.few(_HEADINGS, "dull"), draft.chance.choice(["{}\n{}\n{}", "{}. *{}* {}", "{}\n## {}\n{}"])
    sentences = draft.wording.sentences
    draft.change(
        lambda hit: Hit("", form.format(_text(hit), heading(), draft.chance.choice(sentences).format("it"))), 0.7
    )


def _brands(draft: Draft) -> None:
    brand, tag = draft.few(_BRANDS, "great"), draft.few(_TAGS, "good")
    subjects = [one for one in draft.wording.subjects if plain(one) in draft.grades]
    form = draft.chance.choice(["{} - {} {}, model {}", "{} - {} {} with a guarantee of {} years"])
    draft.hits = [
        Hit("", form.format(brand(), tag(), draft.chance.choice(subjects), n)) for n in range(len(draft.hits))
    ]


def _tags(draft: Draft) -> None:
    tags = draft.chance.sample(_TAGS, 4)
    draft.grades.update({plain(tag): "great" for tag in tags})
    draft.change(lambda hit: Hit(_text(hit), draft.chance.sample(tags, draft.chance.randint(1, 2))))


def _log(draft: Draft) -> None:
    forms = [
        "Node {1} stopped: {0}",
        "Request {1} ended with {0}",
        "{0} on shard {1}",
        "Retrying after {0}, attempt {1}",
    ]
    faults = draft.chance.sample(_FAULTS, draft.chance.randint(2, 4))
    draft.grades.update({plain(fault): "great" for fault in faults})
    draft.hits = [
        Hit("", f"2025-03-04 10:{n:02}:11 {form.format(fault, 7 * n)}")
        for fault, form in zip(faults, draft.chance.sample(forms, 4), strict=False)
        for n in range(draft.chance.randint(6, 50))
    ]


def _templated(draft: Draft) -> None:
    """All the texts of a subject have the same sentence, but for a place."""
    chance, draft.hits = draft.chance, []
    forms = _TEMPLATES if draft.wording is WORDINGS["en"] else [f"{one}, {{place}}" for one in draft.wording.sentences]
    for subject in (one for one in draft.wording.subjects if plain(one) in draft.grades):
        form = chance.choice(forms)
        draft.hits += [
            Hit("", form.format(subject, place=place)) for place in chance.sample(_PLACES, chance.randint(4, 9))
        ]


def _with_details(draft: Draft) -> None:
    """Each title is a subject, above a few of the details that belong to it."""
    chance, draft.hits = draft.chance, []
    form = chance.choice(["We cover the {}, some {} and a bit of {}.", "{}, {}, {}", "Notes on {} or {}; also {}."])
    for subject in chance.sample(list(_DETAILS), chance.randint(2, 4)):
        details = _some(_DETAILS[subject])
        draft.grades.update({plain(subject): "great"} | dict.fromkeys(map(plain, details), "good"))
        for _ in range(chance.randint(5, 20)):
            title = chance.choice([subject, f"{subject}: {chance.choice(details)}"])
            draft.hits.append(Hit(title, form.format(*chance.sample(details, 3))))


def _prefixed(draft: Draft) -> None:
    """Every text opens with the same word, and goes on from its subject in a few words of its own."""
    chance, opening = (
        draft.chance,
        draft.chance.choice(["{}", "My {}:", "The {} and its", "{},"]).format(draft.chance.choice(_QUERIES)),
    )
    subjects = [one for one in draft.wording.subjects if plain(one) in draft.grades]
    ends = iter(chance.sample(_ENDS, len(_ENDS)))
    draft.hits = [
        Hit("", f"{opening.capitalize()} {subject} {next(ends)}")
        for subject in subjects
        for _ in range(chance.randint(3, 6))
    ]


def _figures(draft: Draft) -> None:
    unit, number = (
        draft.few(_some("bln | tonnes | pts | mmHg | bbl | mln stg | ml/min"), "broken"),
        draft.chance.randint,
    )
    draft.change(lambda hit: Hit("", f"{_text(hit)}, up {number(2, 90)} {unit()} from {number(2, 90)} {unit()}"), 0.6)


def _copies(draft: Draft) -> None:
    subject = draft.chance.choice(draft.wording.subjects)
    draft.grades[plain(subject)], forms = (
        "great",
        _some("{} missing | {} not received | Wrong {} | {} | {} rejected | {} expired"),
    )
    text, title = draft.chance.choice(forms).format(subject), draft.chance.choice(["", "", "Case {}", "#{}"])
    draft.grades[plain(text)] = "great"
    draft.hits += [Hit(title.format(100 + n), text) for n in range(draft.chance.randint(3, 12))]


_IN_ANY_LANGUAGE = [_nothing, _nothing, _verbs, _grid, _adjective, _adjective, _bare, _templated, _templated]
_IN_ENGLISH = [
    *_IN_ANY_LANGUAGE,
    _senders,
    _senders,
    _datelines,
    _headings,
    _brands,
    _tags,
    _log,
    _log,
    _with_details,
    _with_details,
    _figures,
    _figures,
    _prefixed,
    _prefixed,
    _copies,
    _copies,
    _copies,
]
