"""Which of a file's columns hold the id, the title and the text."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from clustering import Hit
from sidecar.commands.cluster import cells
from sidecar.outcome import HitId
from sidecar.routes.records import BadInput, hit_id, some_of
from sidecar.wire.jsontext import Object

Sample = Sequence[Mapping[str, Sequence[str]]]  # the texts of some records, by column

_IDS = ("_id", "id")
_TITLES = ("title", "headline", "heading", "subject", "short_description", "name")
_TEXTS = ("snippet", "summary", "abstract", "text", "body", "content", "description", "message", "comment", "comments")

# A Chinese, Japanese or Thai word has no spaces around it, and about two letters.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{1,2}|(?<!\S)[^\w\s]?[^\W\d_][^\s\d/@_]*+(?!\S)")
_GAP = re.compile(r"[\s_-]+")
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+\.\w+")
_BETWEEN_BOXES = re.compile(r"[,;|\n、；，☐☑☒✓✔]|\[[ xX]\]")  # what a form puts between the ticked answers
WORDS_OF_PROSE = 4
_WORDS_OF_A_TITLE = 20
_MOST_TEXTS = 200  # columns
_MEASURED = 200  # values of a column
_CHOICES = 12  # a column with no more different values is picked from a list, such as a status
_BOXES = 30  # the most that a question offers
_TICKS_PER_BOX = 3  # at least. The clauses of free text hardly ever recur so often
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Columns:
    """As the flags name them, or as they were found."""

    id: str | None = None
    title: str | None = None
    text: Sequence[str] = ()
    stock: Mapping[str, Collection[str]] = field(default_factory=dict)  # by column, patterns that say nothing

    def named(self) -> list[str]:
        return [name for name in (self.id, self.title, *self.text) if name]

    def familiar(self) -> set[str]:
        """The names by which a header is recognised."""
        return {plain(name) for name in (*_IDS, *_TITLES, *_TEXTS, *self.named())}

    def id_of(self, row: Object, number: int) -> HitId:
        value = row.get(self.id) if self.id else None
        return hit_id(value.decode() if isinstance(value, bytes) else value, number, row.get("_index"))

    def hit(self, row: Object) -> Hit:
        """Stock texts are left out, unless the record has no other."""
        stock = [one for one in self.stock if cells.pattern(str(row.get(one))) in self.stock[one]]
        for own in (row | dict.fromkeys(stock), row) if stock else (row,):
            hit = Hit(cells.read([own.get(self.title)]) if self.title else (), cells.read(map(own.get, self.text)))
            if hit.title or hit.snippet:
                break
        return hit

    def __str__(self) -> str:
        roles = {"title": [self.title] if self.title else [], "text": self.text, "id": [self.id] if self.id else []}
        roles["stock texts left out of"] = list(self.stock)
        return "; ".join(f"{role}: {some_of(names)}" for role, names in roles.items() if names)


def plain(name: str) -> str:
    """A column's name, whatever its letter case and spacing."""
    return _GAP.sub("_", name.strip().casefold())


def has_own_text(value: Object) -> bool:
    """Whether an object has a title or a text. What wraps records often has a `name` or a `message` too."""
    names = {plain(name) for name, text in value.items() if isinstance(text, str)} - {"name", "message"}
    return not names.isdisjoint((*_TITLES, *_TEXTS))


def count_words(text: str) -> int:
    return len(_WORD.findall(text[:300]))


def choose(names: Sequence[str], sample: Sample, asked: Columns) -> Columns:
    """With `--title` or `--text`, no other column is read for text."""
    by_plain = {plain(name): name for name in reversed(names)}

    def find(name: str) -> str:
        if name not in names and plain(name) not in by_plain:
            raise BadInput(f"there is no column {name!r}; choose from {some_of(names)}")
        return name if name in names else by_plain[plain(name)]

    id_column = find(asked.id) if asked.id else next((by_plain[name] for name in _IDS if name in by_plain), None)
    if asked.title or asked.text:
        return Columns(id_column, asked.title and find(asked.title), [find(name) for name in asked.text])

    values: dict[str, list[str]] = {}
    ids = {id_column, "_index", *(name for name in names if plain(name) in _IDS)}
    for record in sample:
        for name, found in record.items():
            if found and name not in ids:
                values.setdefault(name, []).extend(found)
    words = {name: _mean_words(found) for name, found in values.items()}
    title, text = _title_and_text(values, words)
    if not title and not text:
        if not any(words.values()):
            raise BadInput(f"no column holds words (found: {some_of(names) or 'none'}); name one with --text")
        text = [max(words, key=words.__getitem__)]
    read = [title, *text] if title else text
    stock = {name: made_up for name in read if len(read) > 1 and (made_up := cells.stock_patterns(values[name]))}
    return Columns(id_column, title, text, stock if len(stock) < len(read) else {})


def _title_and_text(values: Mapping[str, list[str]], words: Mapping[str, float]) -> tuple[str | None, list[str]]:
    has_addresses = any(_ADDRESS.fullmatch(found[0]) for found in values.values())
    titles = [name for name in values if _role(name) in _TITLES]
    # Beside an e-mail address, a short `name` is a person's. Inside an object, it is that of a status or a project.
    titles = [one for one in titles if _role(one) != "name" or not ("." in one or (has_addresses and words[one] < 3))]
    prose = [name for name in values if _role(name) in _TEXTS or words[name] >= WORDS_OF_PROSE]
    if free := {name for name in titles + prose if not _is_picked_from_a_list(name, values[name])}:
        titles, prose = [name for name in titles if name in free], [name for name in prose if name in free]
    # Text past the limit is not read, so the order of the file's columns must not decide which text that is.
    prose.sort(key=_rank)
    title = min(titles, key=lambda name: (name.count("."), _TITLES.index(_role(name))), default=None)
    if not title and len(prose) > 1:  # Jira's name for a title
        title = next((name for name in prose if _role(name) == "summary" and words[name] <= _WORDS_OF_A_TITLE), None)
    # Zendesk has each subject twice, and ServiceNow each value.
    by_content = {tuple(values[name]): name for name in reversed([title, *prose] if title else prose)}
    return title, [name for name in prose if name != title and by_content[tuple(values[name])] == name][:_MOST_TEXTS]


def _role(name: str) -> str:
    """`fields.summary` is a summary, and the second column named `Comment` is a comment."""
    name = re.sub(r"\.(?:display_)?value$|[_.]\d+$", "", plain(name))
    return name.rpartition(".")[2]


def _rank(name: str) -> tuple[int, int, str]:
    role = _role(name)
    natural = re.sub(r"\d+", lambda number: number[0].zfill(9), plain(name))
    return (name.count("."), _TEXTS.index(role), natural) if role in _TEXTS else (1000, 0, natural)


def _mean_words(values: Sequence[str]) -> float:
    some = values[:: 1 + len(values) // _MEASURED]
    return sum(map(count_words, some)) / len(some)


def _is_picked_from_a_list(name: str, values: Sequence[str]) -> bool:
    """A column with a familiar name is given up only if it is nearly always the same."""
    counts = Counter(values)
    if len(values) < 10:
        return False
    is_familiar = _role(name) in (*_TITLES, *_TEXTS)
    if is_familiar and "." not in name:
        return max(counts.values()) >= _NEARLY_ALL * len(values)
    most_choices = min(len(values) / 5, max(_CHOICES, len(values) / 50))
    return len(counts) <= most_choices or (not is_familiar and _holds_ticked_boxes(values))


def _holds_ticked_boxes(values: Sequence[str]) -> bool:
    """Whether the cells join answers from a short list. They combine in too many ways to be counted as they are."""
    cells_of_answers = [[part.strip(" -") for part in _BETWEEN_BOXES.split(value)] for value in values]
    answers = Counter(answer for cell in cells_of_answers for answer in cell if answer)
    if answers.total() <= len(values):  # no cell joins any
        return False
    boxes = {answer for answer, ticks in answers.most_common(_BOXES) if ticks >= _TICKS_PER_BOX}
    # By length, so that many a "No" does not outweigh the few who wrote something.
    in_boxes = sum(len(answer) * answers[answer] for answer in boxes)
    return in_boxes >= _NEARLY_ALL * sum(len(answer) * ticks for answer, ticks in answers.items())
