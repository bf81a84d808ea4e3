"""The clients that get the `topics` key only if they ask for it."""

import re

from sidecar.proxy.call import Call

_FIRST_STRICT_DOT_NET, _FIRST_LENIENT_DOT_NET = (8, 19), (9, 2)
_PRODUCT_ORIGINS = ("x-opensearch-product-origin", "x-elastic-product-origin")


def must_ask_for_topics(call: Call) -> bool:
    """Whether the client would fail on the key, or is a product such as Dashboards or Kibana, which never shows it."""
    return any(map(call.header, _PRODUCT_ORIGINS)) or _breaks_on_unknown_keys(call)


def _breaks_on_unknown_keys(call: Call) -> bool:
    """Whether it is such an official client, by `X-Elastic-Client-Meta`, such as `es=8.17.0,go=1.23.4,t=8.6.0,hl=1`."""
    header = call.header("x-elastic-client-meta")
    if not header:
        return False
    meta = dict(part.strip().partition("=")[::2] for part in header.split(","))
    if "net" in meta:  # these versions can throw as they skip a key in a streamed reply (elasticsearch-net, 8720)
        version = tuple(map(int, re.findall(r"\d{1,4}", meta.get("es", ""))[:2]))
        return _FIRST_STRICT_DOT_NET <= version < _FIRST_LENIENT_DOT_NET
    # Go's typed API reads the strings inside an unknown key as top-level keys. Java's clients skip such a key.
    return meta.get("hl") == "1" and "jv" not in meta
