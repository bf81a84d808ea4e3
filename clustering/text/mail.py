"""Telling what a mail says from what it quotes, and from its signature."""

import re
from collections import Counter
from itertools import islice

_REPLY_PREFIX = re.compile(r"(?:(?:re|fwd?|aw|wg|tr|sv|rv) ?: *+)++", re.I)
_FIELD = r"(?:From|Sent|Date|To|Cc|Subject|Von|Gesendet|An|Betreff|De|Envoyé|À|Objet|Enviado|Para|Asunto) ?:"
# The line with which a mail program introduces a quote. An index often has it with its line breaks gone.
_HEADER = re.compile(
    r"""(?P<verb>\b(?:wrote|a\ écrit\ ?|escribió|ha\ scritto|escreveu|(?:schrieb|schreef)\ [^:\n]{1,80}+):)
    | (?<!-)-{3,}+\ ?(?:Original|Forwarded|Ursprüngliche|Weitergeleitete|Message|Mensaje)\ [\w' ]{1,20}-{2,}+
    | Begin\ forwarded\ message:
    | \b(?:From|Von|De)\ ?:[^:\n]{1,100}?\s(?:Sent|Date|Gesendet|Envoyé|Enviado)\ ?:""",
    re.X,
)
_BEFORE_VERB = re.compile(r"(?s:.*)\b(?P<date>(?:On|Le|Am|El|Il|Em|Op) (?:[^\d\n]{0,20}+\d|\w{3,6}day\b))")
_LONGEST_HEADER = 200
_MOST_TRIES = 3  # keeps a text that is full of "wrote:" quick
_HEADER_FIELDS = re.compile(rf"^ ?{_FIELD}[^\n]*+\n", re.M)
_QUOTED_LINE = re.compile(r"^(?<!<\n)>[> ]*+(?![,.)]).*", re.M)
_SIGNATURE = re.compile(
    r"""(?:^|(?<=[.!?]\ ))(?:
        (?:(?:Best|Kind|Warm)\ [Rr]egards|Yours\ (?:sincerely|faithfully)|Mit\ freundlichen\ Grü(?:ß|ss)en)\b
        | (?:Regards|Sincerely|Cordialement|Saludos)(?:,|$)
        | (?:Thanks|Thank\ you|Cheers|Best),$
        | Sent\ from\ my\ \w++(?:\ \w++)?\.?$
    ) | ^--\ ?$""",
    re.M | re.X,
)
# The patterns are slow beside a search for a plain string, and every match of theirs holds one of these.
_VERBS = ("wrote:", "crit:", "crit :", "schrieb", "schreef", "escribi", "scritto:", "escreveu:")
_HEADER_SIGNS = (*_VERBS, "---", "message:", "From:", "Von:", "De :", "De:")
_SIGNATURE_SIGNS = ("gards", "cerely", "hfully", "freundlichen", "Cordialement", "Saludos", "Sent from", ",\n", "\n--")
SIGNS = (*_HEADER_SIGNS, *_SIGNATURE_SIGNS, "\n>")
_SENTENCE = re.compile(r"[^.!?\n]++[.!?]*+")
_DIGITS = re.compile(r"\d+")
_SHORTEST_QUOTE = 20  # characters; a shorter sentence may be the same by chance


def subject(title: str) -> str:
    prefix = _REPLY_PREFIX.match(title)
    return title[prefix.end() :] if prefix else title


def without_quotes(bodies: list[list[str]], suspects: list[str]) -> list[list[str]]:
    """Each body is a hit's values or fragments, of which only `suspects` can hold `SIGNS`.

    A body that is nothing but a quote keeps the quote.
    """
    split = {value: parts for value, parts in zip(suspects, map(_split, suspects), strict=True) if parts[0] != value}
    if not split:
        return bodies
    parts = [[split.get(value, (value, "")) for value in body] for body in bodies]
    quoted = Counter(
        sentence
        for body in parts
        for sentence in {_key(each) for _, quote in body if quote for each in _SENTENCE.findall(quote)}
    )
    # A fragment from the middle of a quote has no header, but other hits show that it is quoted.
    known = {sentence for sentence, hits in quoted.items() if hits > 1 and len(sentence) >= _SHORTEST_QUOTE}
    return [_own_words(body, known) for body in parts]


def _split(text: str) -> tuple[str, str]:
    """What the writer says, and the rest."""
    rest = ""
    start, end = (
        _header(text) if (":" in text or "---" in text) and any(map(text.__contains__, _HEADER_SIGNS)) else (0, 0)
    )
    if ">" in text and (lines := _QUOTED_LINE.findall(text)):  # the answer may be below the quote, or within it
        rest = "\n".join(line.lstrip("> ") for line in lines)
        text = _QUOTED_LINE.sub("", text[:start] + text[end:])
    elif end:
        text, rest = text[:start], _HEADER_FIELDS.sub("", text[end:])
    if any(map(text.__contains__, _SIGNATURE_SIGNS)) and (signature := _SIGNATURE.search(text)):
        text, rest = text[: signature.start()], f"{text[signature.end() :]}\n{rest}"
    return text, rest


def _header(text: str) -> tuple[int, int]:
    """Where the first quote's header starts and ends, or (0, 0). "Darwin wrote:" needs a date to be one."""
    for found in islice(_HEADER.finditer(text), _MOST_TRIES):
        if not found["verb"]:
            return found.span()
        if before := _BEFORE_VERB.match(text, max(0, found.start() - _LONGEST_HEADER), found.start()):
            return before.start("date"), found.end()
    return 0, 0


def _own_words(body: list[tuple[str, str]], known: set[str]) -> list[str]:
    unquoted = [own for own, _ in body]
    if known:
        unknown = [_SENTENCE.sub(lambda found: "\n" if _key(found[0]) in known else found[0], own) for own in unquoted]
        if any(map(str.strip, unknown)):
            return unknown
    return unquoted if any(map(str.strip, unquoted)) else [rest for _, rest in body]


def _key(sentence: str) -> str:
    """A stock reply is the same whatever its date or ticket number."""
    return _DIGITS.sub("", sentence).strip()
