"""Taking out HTML, Markdown, wiki markup and templates.

Marks that only stand around words, such as `**` or `[[`, need no rule: no label runs over punctuation. The rules are
for markup that has words of its own. Each pattern stops at the next opening mark, so none can be made slow.
"""

import html
import re

# A tag has no attributes, or one with a value. That tells it from "price <limit and stock > 5".
_ATTRIBUTES = r"""\s[^<>=]*+(?<=\w)=["'\w#/][^<>]*+"""
_INLINE_TAG = re.compile(rf"</?(?:a|b|i|u|em|mark|span|strong|sub|sup|font|code)(?:{_ATTRIBUTES})?>", re.I)
_OTHER_TAG = re.compile(
    rf"""<(?:(script|style)\b.*?(?:</\1>|$) | !--.*?(?:-->|$) | [!?][a-z][^<>]*+>
    | (?:input|option|td|th|video|audio|button|select|details|hr|table)\s[^<>]*+>
    | /?[a-z][\w:.-]*+(?:{_ATTRIBUTES}|\s*+/?)(?:>|$))""",  # a snippet may end in the middle of a tag
    re.I | re.S | re.X,
)

_LONG_REFERENCE = re.compile(r"&#\d{9,}+;?")

# What must be in a text for the rule to be worth trying, its pattern, and what takes its place.
_RULES = [
    (sign, re.compile(pattern, re.S).sub, replacement)
    for sign, pattern, replacement in (
        ("`", r"```.*?(?:```|$)", "\n"),
        ("{", r"\{(code|noformat)\b[^{}]*+\}.*?(?:\{\1\}|$)", "\n"),  # Jira's blocks of code
        ("{", r"\{(?:color|quote|panel|anchor)\b[^{}]*+\}", ""),
        ("{", r"\{(?:\{[^{}]*+(?:\}\}|$)|%[^{}]*+(?:\}|$)|[:#.][^{}]*+\}|[\w.]++\})", "\n"),  # templates, placeholders
        ("[", r"\[\[(?:File|Image|Category):[^\[\]]*+\]\]", "\n"),
        ("[", r"\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]", r"\1"),  # [[target|words]]
        ("[", r"\[([^\[\]]*+)\]\([^()]*+\)?", r"\1"),  # [words](target)
        # Users, attachments, remarks such as [edit], and a log's levels. A tag such as [Android] is kept.
        ("[", r"\[(?:[~^][^\[\]]*+|[a-z]++(?: needed)?|TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\]", "\n"),
        ("!", r"![\w-][\w .-]{0,80}\.(?:png|jpe?g|gif)(?:\|[^!]*+)?!", "\n"),
        ("://", r"\b(?:https?|ftp)://[!-~]*+", "\n"),
        ('", line ', r"Traceback \(most recent call last\):|File \"[^\"]*+\", line \d++(?:, in \S++)?", "\n"),
    )
]
SIGNS = ("&", "<", *(sign for sign, _, _ in _RULES))


def _unescape(text: str) -> str:
    """Python refuses to read a number of thousands of digits, and no character has one of more than eight."""
    return html.unescape(_LONG_REFERENCE.sub(" ", text) if "&#" in text else text)


def without_html(text: str) -> str:
    if "&" in text and ";" in text:
        text = _unescape(_unescape(text))  # snippets are often escaped twice
    return _OTHER_TAG.sub("\n", _INLINE_TAG.sub("", text)) if "<" in text else text


def strip(text: str) -> str:
    """A line break stands wherever a phrase must not continue."""
    text = without_html(text)
    for sign, substitute, replacement in _RULES:
        if sign in text:
            text = substitute(replacement, text)
    return text
