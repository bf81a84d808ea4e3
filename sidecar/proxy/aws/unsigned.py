"""A caller's request, made ready for the sidecar's signature.

AWS's own signers disagree on what a raw `*`, `,` or `+` in a query string stands for. Once all but letters, digits and
`-._~` is escaped, there is only one reading.
"""

import re
from dataclasses import replace
from urllib.parse import quote, unquote_to_bytes

from sidecar.proxy.call import Call
from sidecar.proxy.params import as_opensearch_splits
from sidecar.wire.errors import BadRequest

_ALLOWED_IN_A_PATH = "%!$&'()*+,;=:@"
_ESCAPE = re.compile("%(%|[0-9a-fA-F]{2})?")


def ready_to_sign(call: Call) -> Call:
    """The same request in strict form, without a signature of the caller's own. A second call changes nothing."""
    path = "/".join(quote(step, _ALLOWED_IN_A_PATH, _encoding(step, "%")) for step in call.path.split("/"))
    query = "&".join(f"{_strict(name)}={_strict(value)}" for name, value in as_opensearch_splits(call.query))
    dropped = [name for name, value in call.headers if name.startswith("x-amz-") or _is_signature(name, value)]
    return replace(call, target=f"{path}?{query}" if query else path).with_headers(dict.fromkeys(dropped))


def _is_signature(name: str, value: str) -> bool:
    """Other kinds of Authorization stay until the call is signed, as `share_by` may tell callers apart by them."""
    return name == "authorization" and value.startswith("AWS4-")


def _strict(text: str) -> str:
    escaped = _ESCAPE.sub(_checked, text.replace("+", " "))
    return quote(unquote_to_bytes(escaped.encode(_encoding(text, "%+"))), safe="")


def _encoding(text: str, escapes: str) -> str:
    """The cluster reads unescaped bytes as UTF-8 if their text also has an escape, and as Latin-1 if it has none."""
    return "latin-1" if any(sign in text for sign in escapes) else "utf-8"


def _checked(escape: re.Match[str]) -> str:
    if not escape[1]:  # the cluster refuses it. Escaping it would make a request that it runs
        raise BadRequest("the query string has a % that begins no escape; write it as %25")
    return "%25" if escape[1] == "%" else escape[0]
