"""Telling what a mail says from what it quotes."""

import re
from collections import Counter
from itertools import islice

_FIELD = r"(?:From|Sent|Date|To|Cc|Subject|Von|Gesendet|An|Betreff|De|Envoyé|À|Objet|Enviado|Para|Asunto) ?:"
# The line with which a mail program introduces a quote. An index often has it with its line breaks gone.
_HEADER = re.compile(
    r"""(?P<verb>\b(?:wrote|a\ écrit\ ?|escribió|ha\ scritto|escreveu|(?:schrieb|schreef)\ [^:\n]{1,80}+):)
    | (?<!-)-{3,}+\ ?(?:Original|Forwarded|Ursprüngliche|Weitergeleitete|Message|Mensaje)\ [\w' ]{1,20}-{2,}+
    | Begin\ forwarded\ message:
    | \b(?P<fields>From|Von|De)\ ?:[^:\n]{1,100}?\s(?:Sent|Date|Gesendet|Envoyé|Enviado)\ ?:""",
    re.X,
)
_SUBJECT = re.compile(r"(?:Subject|Betreff|Objet|Asunto) ?:")  # a flight has "From:" and "Date:" too
_BEFORE_VERB = re.compile(r"(?s:.*)\b(?P<date>(?:On|Le|Am|El|Il|Em|Op) (?:[^\d\n]{0,20}+\d|\w{3,6}day\b))")
_OF_MAIL, _TIME = re.compile(r"\w@\w|>"), re.compile(r"\d:\d\d")
_MAYBE, _LIKELY, _SURE = range(3)  # that a header is a mail program's
_BEFORE_MAIL = re.compile(r"\b1(?:[0-8]\d|9[0-7])\d\b")  # a year
_LONGEST_HEADER = 200  # characters: a date, a name and an address
_MOST_TRIES = 3  # keeps a text that is full of "wrote:" quick
_HEADER_FIELDS = re.compile(rf"^ ?{_FIELD}[^\n]*+\n", re.M)
_QUOTED_LINE = re.compile(r"^(?<!<\n)>[> ]*+(?![,.)=\d]).*", re.M)
_SIGNATURE = re.compile(
    r"(?:\n-- ?\n[A-Z]\w++ [A-Z](?s:.*)|\bSent from my \w++(?: \w++)?\.?)\Z"
)  # as mail programs write it
_PREFIX = re.compile(r"(?:(?:re|fwd?|aw|wg|tr|sv|rv) ?: ++)++(?=\S)", re.IGNORECASE)
# The patterns are slow beside a search for a plain string, and every match of theirs holds one of these.
_VERBS = ("wrote:", "crit:", "crit :", "schrieb", "schreef", "escribi", "scritto:", "escreveu:")
_HEADERS = (*_VERBS, "---", "message:", "From:", "Von:", "De :", "De:")
SIGNS = (*_HEADERS, ">", "\n--", "Sent from")
_SENTENCE = re.compile(r"[^.!?\n]++[.!?]*+")
_SHORTEST_QUOTE = 20  # characters; a shorter sentence may be the same by chance


def without_prefix(value: str) -> str:
    """A subject line less its "Re:" or "Fwd:"."""
    prefix = _PREFIX.match(value)
    return value[prefix.end() :] if prefix else value


def without_quotes(bodies: list[list[str]], suspects: list[str]) -> list[list[str]]:
    """Each hit's values, less what they quote. Of those values, only `suspects` can hold `SIGNS`.

    A body that is nothing but a quote keeps the quote.
    """
    if not (signs := list(filter("\0".join(suspects).__contains__, SIGNS))):  # most lists have none
        return bodies
    headers = {value: _header(value) for value in suspects if any(map(value.__contains__, signs))}
    # "On 5 March, Jo wrote:" may be prose, but not if what follows it is in other hits too.
    after = {value: _key(value[end:])[:_SHORTEST_QUOTE] for value, (_, end, _) in headers.items()}
    quotes = Counter(after[value] for value, (_, end, _) in headers.items() if end)
    in_mail = sum(likelihood for _, _, likelihood in headers.values()) > _SURE
    split = {}
    for value, (start, end, likelihood) in headers.items():
        is_quote = likelihood + in_mail >= _SURE or (end and quotes[after[value]] > 1)
        own = _split(value, start, end) if is_quote else _split(value, 0, 0)
        if own[0] != value:
            split[value] = own
    if not split:
        return bodies
    parts = [[split.get(value, (value, "")) for value in body] for body in bodies]
    # A fragment from the middle of a quote has no header, but other hits show that it is quoted.
    rests = ("\n".join(rest for _, rest in body) for body in parts)
    quoted = Counter(key for rest in rests for key in set(map(_key, _SENTENCE.findall(rest))))
    known = {sentence for sentence, hits in quoted.items() if hits > 1 and len(sentence) >= _SHORTEST_QUOTE}
    return [_own_words(body, known) for body in parts]


def _split(text: str, start: int, end: int) -> tuple[str, str]:
    """What the writer says, and the rest. A quote's header is from `start` to `end`."""
    rest = ""
    if lines := _QUOTED_LINE.findall(text):  # the answer may be below the quote, or within it
        text, rest = _QUOTED_LINE.sub("", text[:start] + text[end:]), "\n".join(line.lstrip("> ") for line in lines)
    elif end:
        text, rest = text[:start], _HEADER_FIELDS.sub("", text[end:])
    return _SIGNATURE.sub("", text), rest


def _header(text: str) -> tuple[int, int, int]:
    """Where the first quote's header starts and ends, and how likely it is to be one."""
    for found in islice(_HEADER.finditer(text), _MOST_TRIES) if any(map(text.__contains__, _HEADERS)) else ():
        if not found["verb"]:
            if not found["fields"] or "@" in found[0] or _SUBJECT.search(text[found.end() :][:_LONGEST_HEADER]):
                return *found.span(), _SURE
        elif before := _BEFORE_VERB.match(text, max(0, found.start() - _LONGEST_HEADER), found.start()):
            start, end = before.start("date"), found.end()
            own_line = text[start - 1 : start] in "\n" and text.startswith("\n", end)
            if not _BEFORE_MAIL.search(text, start, end):
                is_sure = own_line or _OF_MAIL.search(text, start, end + 2)
                return start, end, _SURE if is_sure else _LIKELY if _TIME.search(text, start, end) else _MAYBE
    return 0, 0, _MAYBE


def _own_words(body: list[tuple[str, str]], known: set[str]) -> list[str]:
    unquoted, quotes = [own for own, _ in body], [rest for _, rest in body]
    unknown = [_SENTENCE.sub(lambda one: "\n" if _key(one[0]) in known else one[0], own) for own in unquoted if known]
    return next((values for values in (unknown, unquoted) if any(map(str.strip, values))), quotes)


def _key(sentence: str) -> str:
    """A stock reply is the same whatever its date or ticket number."""
    return re.sub(r"\d+", "", sentence).strip()
