"""The hits that the sidecar reads for each graded search, and each collection's profile.

They are fetched once from a real OpenSearch, by the sidecar's own code, and kept in a cache folder.
"""

import contextlib
import pickle
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from bench.graded import Collection, Search, read_lines
from clustering import Hit, Profile
from sidecar.commands.demo.opensearch import opensearch
from sidecar.config.settings import Settings
from sidecar.facet.plan import plan
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.search import request
from sidecar.search.selection import ALL_FIELD
from sidecar.topics.all_matches.sample import Sampler
from sidecar.topics.snippets.fetch import Fetcher

CACHE = platformdirs.user_cache_path("antfacets-bench")


@dataclass(frozen=True)
class Windows:
    query: str
    for_keys: list[Hit]  # `_topics.all`
    for_topics: list[Hit]


def of(collections: list[Collection], url: str | None = None, cache: Path = CACHE) -> dict[tuple[str, str], Windows]:
    """By a collection's name and a search's words. What the cache lacks comes from `url`, or from a new OpenSearch."""
    cache.mkdir(parents=True, exist_ok=True)
    path = cache / "windows.pickle"
    found = pickle.loads(path.read_bytes()) if path.exists() else {}
    with contextlib.ExitStack() as stack:
        for collection in collections:
            missing = [search for search in collection.searches if (collection.name, search.words) not in found]
            if not collection.is_indexed:
                found |= _from_lists(collection, missing)
            elif missing or not profile_path(collection, cache).exists():
                url = url or stack.enter_context(opensearch())
                collection.index(url)
                _learn(collection, url, cache)
                found |= {(collection.name, search.words): _fetch(collection, search, url) for search in missing}
    path.write_bytes(pickle.dumps(found))
    return found


def profile_path(collection: Collection, cache: Path = CACHE) -> Path:
    return cache / f"{collection.name}.profile"


def profile(collection: Collection, cache: Path = CACHE) -> Profile | None:
    return Profile.load(profile_path(collection, cache)) if collection.is_indexed else None


def _learn(collection: Collection, url: str, cache: Path) -> None:
    if not profile_path(collection, cache).exists():
        options = ["--upstream", url, "--index", collection.name, "--output", profile_path(collection, cache)]
        subprocess.run([sys.executable, "-m", "sidecar", "learn", *options], check=True, capture_output=True)


def _fetch(collection: Collection, search: Search, url: str) -> Windows:
    settings, indices = Settings(upstream=url, budget=30), (collection.name,)
    body = {"query": search.query, "aggs": {"keys": {"terms": {"field": ALL_FIELD}}}}
    planned = plan(request.Search(indices, {"topics": "true"}, body), settings)
    fetcher, call, deadline = Fetcher(Upstream(settings)), Call("GET", "/"), time.monotonic() + 60
    sample = Sampler(fetcher, call, indices, settings, deadline).take(planned.all_matches)
    top = fetcher.fetch(call, planned.window, indices, settings, deadline)
    return Windows(top.words, list(sample.hits.texts), list(top.texts))


def _from_lists(collection: Collection, searches: list[Search]) -> dict[tuple[str, str], Windows]:
    lists = {str(one["id"]): one for one in read_lines(collection.source)} if searches else {}
    found = {}
    for search in searches:
        hits = [Hit(doc["title"], doc["snippet"]) for doc in lists[search.words]["docs"]]
        found[collection.name, search.words] = Windows(lists[search.words]["query"], hits, hits)
    return found
