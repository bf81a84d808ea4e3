"""Refuses `_topics` in requests that we pass on without rewriting.

The cluster knows no such field. To it, `must_not` on `_topics` matches, and so deletes, every document.
"""

import itertools
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from urllib.parse import parse_qsl, unquote, unquote_plus

from sidecar.facet import mentions
from sidecar.proxy import params
from sidecar.proxy.body import MAX_INSPECTED, Body, Inflater, Payload
from sidecar.proxy.call import Call
from sidecar.search.selection import ALL_FIELD, FIELD, FIELDS
from sidecar.wire import jsontext
from sidecar.wire.errors import ApiError, BadRequest, TooLarge

_MAX_SCREENED = 100 * 1024 * 1024  # the cluster's own default limit, http.max_content_length
_OVERLAP = 1024  # more than the longest spelling of the name, so that two chunks cannot split it
_AS_A_WORD = re.compile(rb"_topics(?<!\w_topics)(?!\w)")
_OTHER_FORMAT = re.compile("yaml|cbor|smile", re.IGNORECASE)
# The routes that can give an alias a filter: the aliases' own, and those that make an index or a template of one.
_SETS_ALIASES = re.compile(
    r"(/[^/]+)?/_alias(es)?(/[^/]+)?"
    r"|/[^_/][^/]*(/_(rollover|clone|split|shrink)(/[^/]+)?)?"
    r"|/_((index|component)_)?template/[^/]+"
)
_ONLY_IN_SEARCHES = f"[{FIELD}] and [{ALL_FIELD}] are virtual fields that work only in _search, _msearch and _count"


def check_url(call: Call) -> None:
    """Judges the parameters both as we split them and as OpenSearch does."""
    query = call.query.encode("latin-1").decode(errors="replace")
    theirs = [(unquote_plus(name), unquote_plus(value)) for name, value in params.as_opensearch_splits(query)]
    for name, value in (*parse_qsl(query), *theirs):
        if _is_unhandled_use(call, name, value):
            raise BadRequest(
                f"[{FIELD}] and [{ALL_FIELD}] cannot be used in the parameter [{name}]; use a [term] query in the body"
            )


def _is_unhandled_use(call: Call, name: str, value: str) -> bool:
    if name == "source":  # the one that we see is read as the body
        return value != call.params.get("source") and mentions.may_name_it(value.encode())
    if name == "q":
        return mentions.in_query_string(value)
    return name in ("df", "sort", "docvalue_fields") and bool(mentions.find({"fields": value.split(",")}))


def screen_query(call: Call, body: Body, *, writes: bool) -> Payload:
    """The payload of a request that takes a query but gets no topics.

    If the body cannot be parsed, a request that `writes` is refused when its bytes may hold the field's name.
    """
    check_url(call)
    content = call.params.get("source", "").encode() if body.content == b"" else body.content
    try:
        if content is not None:
            documents = content.splitlines() if call.path.rstrip("/").endswith("_msearch/template") else [content]
            if any(mentions.find(_asking_part(jsontext.loads_request(one))) for one in documents if one):
                raise BadRequest(f"{_ONLY_IN_SEARCHES}, so this request was not sent to the cluster")
            return body.payload()
    except ValueError:
        pass
    if not writes:
        check_other_format(call, body)
        return body.payload()
    refusal = BadRequest(
        f"{_ONLY_IN_SEARCHES}, and this body may name one. To have it checked, send JSON of up to 10 MB"
    )
    if content is None:
        return _screened(body, mentions.may_name_it, refusal, strict=True)
    if mentions.may_name_it(content):
        raise refusal
    return body.payload()


def check_other_format(call: Call, body: Body) -> None:
    """Raises BadRequest for a query in YAML, CBOR or SMILE that may name a virtual field. We rewrite only JSON."""
    if body.content == b"":
        content, media_type = call.params.get("source", "").encode(), call.params.get("source_content_type", "")
    else:
        content, media_type = body.content or b"", call.header("content-type")
    if _OTHER_FORMAT.search(media_type) and mentions.in_other_format(content):
        raise BadRequest(f"[{FIELD}] and [{ALL_FIELD}] work only in JSON, and this body may name one. Send it as JSON")


def may_set_aliases(call: Call) -> bool:
    return call.method in ("PUT", "POST") and bool(_SETS_ALIASES.fullmatch(_plain_path(call)))


def screen_aliases(call: Call, body: Body) -> Payload:
    """The payload of a request that `may_set_aliases`. The cluster would apply an alias's filter without us."""
    content = body.content or b""
    try:
        document = jsontext.loads_request(content)
    except ValueError:
        names_it = b"filter" in content and mentions.in_other_format(content)
    else:
        names_it = bool(mentions.find(_alias_filters(document)))
    if names_it:
        raise BadRequest(f"{_ONLY_IN_SEARCHES}, so an alias's filter cannot use them")
    return body.payload()


def _plain_path(call: Call) -> str:
    segments = [unquote(segment).replace("/", "%2F") for segment in call.path.split("/") if segment]
    return "/" + "/".join(segments)


def _alias_filters(document: jsontext.Object) -> list[jsontext.Json]:
    """The filters of one alias, of a list of `actions`, and of the `aliases` of an index or a template."""
    aliases = [document]
    for action in jsontext.listed(document.get("actions")):
        aliases += _members(action)
    for holder in (document, document.get("template")):
        aliases += _members(holder.get("aliases")) if isinstance(holder, dict) else []
    return [alias.get("filter") for alias in aliases if isinstance(alias, dict)]


def _members(node: jsontext.Json) -> list[jsontext.Json]:
    return list(node.values()) if isinstance(node, dict) else []


def screen_large_search(call: Call, body: Body) -> Payload:
    """The payload of a search that is too large to inspect."""
    refusal = TooLarge(f"a search that names [{FIELD}] must be at most {MAX_INSPECTED >> 20} MB after inflating")
    names_it = mentions.in_other_format if _OTHER_FORMAT.search(call.header("content-type")) else _holds_the_word
    return _screened(body, names_it, refusal, strict=False)


def check_deep_search(content: bytes) -> None:
    if _holds_the_word(content):
        raise BadRequest(f"a search that names [{FIELD}] must be at most {jsontext.MAX_DEPTH} levels deep")


def _holds_the_word(content: bytes) -> bool:
    return bool(_AS_A_WORD.search(mentions.unescaped(content)))


def _asking_part(body: jsontext.Object) -> jsontext.Object:
    """A member named `_topics` at the top asks for nothing. It belongs to a document with an odd id."""
    return {key: value for key, value in body.items() if key not in FIELDS}


def _screened(body: Body, names_it: Callable[[bytes], bool], refusal: ApiError, *, strict: bool) -> Payload:
    """Look at each chunk before it goes on. A refusal cuts the request short, so the cluster never runs it."""
    unscreened = itertools.chain([body.head], body.rest or ())
    chunks = _screen(unscreened, Inflater(body.encoding), names_it, refusal, strict=strict)
    head = next(chunks)
    return head if body.rest is None else itertools.chain([head], chunks)


def _screen(
    chunks: Iterable[bytes], inflater: Inflater, names_it: Callable[[bytes], bool], refusal: ApiError, *, strict: bool
) -> Iterator[bytes]:
    tail, seen = b"", 0
    for chunk in chunks:
        try:
            for piece in inflater.feed(chunk) if seen <= _MAX_SCREENED else ():
                text = tail + piece
                if names_it(text):
                    raise refusal
                tail, seen = text[-_OVERLAP:], seen + len(piece)
                if seen > _MAX_SCREENED:
                    break
        except zlib.error:
            if strict:
                raise BadRequest("the body cannot be inflated to check it; send it plain, or as gzip") from None
            seen = _MAX_SCREENED + 1
        if strict and seen > _MAX_SCREENED:
            raise TooLarge(f"a write by query must be at most {_MAX_SCREENED >> 20} MB after inflating")
        yield chunk
