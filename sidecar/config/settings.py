"""Every setting, declared once. Flags, `ANTFACETS_*` variables and TOML keys are all made from this."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import pydantic
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FilePath,
    PlainSerializer,
    PlainValidator,
    PrivateAttr,
    model_validator,
)

from clustering import ALGORITHMS, MAX_HITS, Profile
from sidecar.config import profiles
from sidecar.config.data_streams import stream_of
from sidecar.config.profiles import ProfileFile
from sidecar.config.vocabulary import Vocabulary, joined, overlaid, read_vocabulary

PREFIX = "ANTFACETS_"

# Variables with our prefix that are not settings: the file's own, the commands' credentials, and those that
# Kubernetes injects for a Service named antfacets.
_NOT_SETTINGS = ("ANTFACETS_CONFIG", "ANTFACETS_CHECK_*", "ANTFACETS_SERVICE_*", "ANTFACETS_PORT_*")
_UPSTREAM = re.compile(r"https?://(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::\d+)?(?:/[^\s?#]*)?", re.ASCII)
_TOML_KEY = re.compile(r"""^[ \t]*((?:"[^"\n]*"|'[^'\n]*'|[\w.-])+)[ \t]*=""", re.MULTILINE)


class SettingsError(ValueError):
    """A setting is unknown, missing or bad. The message names it."""


def _split(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _patterns(value: object) -> object:
    patterns = _split(value)
    return {str(pattern): {} for pattern in patterns} if isinstance(patterns, list | tuple) else patterns


def _algorithm(name: str) -> str:
    if name not in ALGORITHMS:
        raise ValueError(f"unknown algorithm {name!r}; choose from {', '.join(ALGORITHMS)}")
    return name


def _upstream(url: str) -> str:
    if "@" in url:
        raise ValueError("a URL must hold no user name or password, or every caller would become that user")
    if not _UPSTREAM.fullmatch(url) or urlsplit(url).port == 0:
        raise ValueError("must look like http://host:9200 or https://host/prefix")
    return url.rstrip("/")


def _header_or_cookie(name: str) -> str:
    if not re.fullmatch(r"(cookie:)?[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        raise ValueError("must be a header's name, such as X-User, or cookie:NAME")
    return name


def _region(name: str) -> str:
    if not re.fullmatch(r"[a-z]+(-[a-z\d]+)+", name, re.ASCII):
        raise ValueError("must look like eu-west-1")
    return name


Names = Annotated[tuple[str, ...], BeforeValidator(_split)]
Whole = Annotated[int, BeforeValidator(_not_a_switch)]
Count = Annotated[Whole, Field(ge=1)]
Seconds = Annotated[float, BeforeValidator(_not_a_switch), Field(gt=0, le=86_400, allow_inf_nan=False)]
Algorithm = Annotated[str, AfterValidator(_algorithm)]


class IndexSettings(BaseModel):
    """The settings that a TOML table such as `[indices."shop-*"]` can set for its own indices."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    window: Count = Field(100, le=MAX_HITS, description="Top hits to cluster.")
    fields: Names = Field((), description="Fields to read. By default, the text fields that the query names.")
    highlight_chars: Count = Field(5000, le=999_999, description="How far into a field to look for snippets.")
    snippets: Literal["auto", "source", "highlighter"] = Field(
        "auto", description="Who cuts the snippets: the sidecar from `source`, or the cluster's `highlighter`."
    )
    preference: str | None = Field(
        None, min_length=1, description="The `preference` of window queries, or `none`. By default, one per query."
    )
    language: str | None = Field(None, description="Language of the hits, such as `de`. By default it is detected.")
    stop_words: Names = Field((), description="More words to ignore.")
    blocked_labels: Names = Field((), description="Words and phrases that no label may hold.")
    hidden_labels: Names = Field((), description="Labels never to offer. Longer ones that hold them stay.")
    facet_fields: Names = Field((), description="Fields of the frontend's other facets. Never one that limits access.")
    vocabulary: Annotated[Vocabulary, PlainValidator(read_vocabulary), PlainSerializer(dict)] = Field(
        Vocabulary(), description='Your own names for topics, as in `Returns = ["refund", "money back"]`.'
    )


class Settings(IndexSettings):
    upstream: Annotated[tuple[Annotated[str, AfterValidator(_upstream)], ...], BeforeValidator(_split)] = Field(
        min_length=1, description="The cluster's URL, with an optional path prefix. Several fail over in order."
    )
    host: str = Field("127.0.0.1", min_length=1, description="Address to listen on.")
    port: Count = Field(9280, le=65_535, description="Port to listen on.")
    workers: Count = Field(2, le=256, description="Worker processes. Give each a core.")
    threads: Count = Field(128, le=900, description="Searches that a worker serves at once.")
    mode: Literal["auto", "opt-in", "off"] = Field(
        "auto", description="`opt-in` adds the `topics` key only when asked. `off` offers no topics, but links work."
    )
    share: Annotated[float, BeforeValidator(_not_a_switch)] = Field(
        1, ge=0, le=1, description="The share of the callers that get topics, from 0 to 1."
    )
    share_by: Annotated[str, AfterValidator(_header_or_cookie)] | None = Field(
        None, description="What tells callers apart: a header's name, or `cookie:NAME`. By default, their words."
    )
    events: str | None = Field(
        None, pattern=r"^[^\x00]+$", description="A file for the topics shown and selected, or `-` for standard output."
    )
    indices: Annotated[dict[str, IndexSettings], BeforeValidator(_patterns)] = Field(
        {}, description="Patterns of the indices and aliases that get topics. By default, all."
    )
    max_window: Count = Field(MAX_HITS, le=MAX_HITS, description="The largest window that a request may ask for.")
    budget: Seconds = Field(2.0, description="Seconds that topics may add to a search.")
    algorithm: Algorithm = Field("ants", description="`ants`, `ants-2007` or `csabc`.")
    model: str | None = Field(None, description="A model2vec folder or Hugging Face id, in place of ours.")
    profile: Path | None = Field(None, description="The file that `antfacets learn` wrote.")
    queue: Count = Field(2000, description="Hits that a worker may be working on before it sheds topics.")
    cache: Whole = Field(30_000, ge=0, description="The size of a worker's cache of topics, in hits.")
    reuse: Annotated[float, BeforeValidator(_not_a_switch)] = Field(
        30, ge=0, le=86_400, description="Seconds for which a caller's keys of `_topics.all` are remembered."
    )
    upstream_timeout: Seconds = Field(60, description="Seconds to wait for a search. Other requests have no limit.")
    client_timeout: Seconds = Field(60, description="Seconds that a caller may stall while it sends or reads.")
    drain_timeout: Seconds = Field(30, description="Seconds that requests get to finish after SIGTERM.")
    ui: bool = Field(True, description="Serve the search page.")
    advertise: bool = Field(False, description="List `_topics.all` as a keyword field in `_field_caps` and `_mapping`.")
    hide_nodes: bool = Field(True, description="Give clients that discover nodes the sidecar's address for each node.")
    upstream_ca: FilePath | None = Field(None, description="CA file for the cluster's certificate.")
    upstream_cert: FilePath | None = Field(None, description="Client certificate to show to the cluster.")
    upstream_key: FilePath | None = Field(None, description="The key of `upstream_cert`, if it is in another file.")
    lend_upstream_cert: bool = Field(False, description="Accept that every caller acts with `upstream_cert`.")
    aws_region: Annotated[str, AfterValidator(_region)] | None = Field(
        None, description="Sign every call to the cluster for AWS, in this region."
    )
    aws_service: Literal["es", "aoss"] = Field("es", description="`aoss` for OpenSearch Serverless.")
    lend_aws_role: bool = Field(False, description="Accept that every caller acts with the sidecar's role in AWS.")
    tls_cert: FilePath | None = Field(None, description="Certificate to serve HTTPS with.")
    tls_key: FilePath | None = Field(None, description="The key of `tls_cert`, if it is in another file.")

    _part: Profile | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.upstream_cert and not self.lend_upstream_cert:
            raise ValueError(
                "upstream_cert: the cluster would see this certificate on every caller's request, and may grant "
                "them its rights. Set lend_upstream_cert to accept that"
            )
        if self.aws_region and not self.lend_aws_role:
            raise ValueError(
                "aws_region: every caller's request would be signed with the sidecar's credentials, and have their "
                "rights. Guard the sidecar's port, and set lend_aws_role to accept that"
            )
        for key, certificate in (("upstream_key", "upstream_cert"), ("tls_key", "tls_cert")):
            if getattr(self, key) and not getattr(self, certificate):
                raise ValueError(f"{key}: needs {certificate}")
        for scope in self.scopes():
            if "window" in scope.model_fields_set and scope.window > self.max_window:
                raise ValueError(f"window: {scope.window} is above max_window, {self.max_window}")
            for name in scope.vocabulary:
                if "_" in name and name in Settings.model_fields:  # "model" or "language" may well be a topic
                    raise ValueError(f"vocabulary: {name} is a setting; move it above the [vocabulary] table")
        return self

    def scopes(self) -> list[IndexSettings]:
        return [self, *self.indices.values()]

    @cached_property
    def profile_file(self) -> ProfileFile:
        """Read on first use, since `learn` takes the same settings before there is a file. Copies share it."""
        try:
            return profiles.read(self.profile)
        except ValueError as error:
            raise SettingsError(f"profile: {error}") from None

    @property
    def profile_part(self) -> Profile | None:
        """The part that serves a search. Only the settings that `for_indices` gives have one."""
        return self._part

    def for_indices(self, names: Sequence[str]) -> Self | None:
        """The settings for a search of these indices, or None if one of them is outside `indices`."""
        part = self.profile_file.serving(names) if self.profile else None
        scoped = self._scoped(names)
        if scoped and part:
            scoped = scoped.model_copy()
            scoped._part = part
        return scoped

    def _scoped(self, names: Sequence[str]) -> Self | None:
        if not self.indices:
            return self
        patterns = self._patterns_of(names)
        if None in patterns:
            return None
        each = [self._under(own) for pattern, own in self.indices.items() if pattern in patterns]
        if len(each) == 1:
            return each[0]
        # What is blocked for one index stays blocked in a search across several.
        lists = ("stop_words", "blocked_labels", "hidden_labels")
        merged = {key: sum((getattr(one, key) for one in each), ()) for key in lists}
        return self.model_copy(update={**merged, "vocabulary": joined(*(one.vocabulary for one in each))})

    def pattern_of(self, names: Sequence[str]) -> str:
        """The pattern in `indices` that a search matched, as a metric's label. No index's name begins with `_`."""
        first, *others = self._patterns_of(names)
        return "_several" if others else first or "*"

    def _patterns_of(self, names: Sequence[str]) -> set[str | None]:
        wanted = [name for name in names if not name.startswith("-")] or ["*"]
        return set(map(self._pattern_of, wanted))

    def _pattern_of(self, name: str) -> str | None:
        names = {name, stream_of(name)}
        return next((one for one in self.indices if any(fnmatchcase(each, one) for each in names)), None)

    def _under(self, own: IndexSettings) -> Self:
        changes = {key: getattr(own, key) for key in own.model_fields_set}
        return self.model_copy(update={**changes, "vocabulary": overlaid(self.vocabulary, own.vocabulary)})


def load(flags: Mapping[str, Any], config: Path | None = None, environ: Mapping[str, str] = os.environ) -> Settings:
    """Merge the three sources. A flag beats a variable, and a variable beats the file."""
    try:
        return Settings.model_validate({**_from_file(config), **_from_environment(environ), **flags})
    except pydantic.ValidationError as error:
        raise SettingsError(describe(error, "unknown setting")) from None


def describe(error: pydantic.ValidationError, unknown: str, prefix: str = "") -> str:
    """Name each bad value's key and fault. The value itself is left out, as it may hold a password."""
    faults: dict[str, str] = {}
    for fault in error.errors():
        key = ".".join(part for part in fault["loc"] if isinstance(part, str))
        text = unknown if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        if (
            fault["type"] == "extra_forbidden"
            and key.startswith("indices.")
            and fault["loc"][-1] in Settings.model_fields
        ):
            text = "cannot be set for one index; move it to the top of the file"
        faults.setdefault(key, f"{prefix}{key}: {text}" if key else text)
    return "; ".join(faults.values())


def _from_file(path: Path | None) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig") if path else ""
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise SettingsError(f"{path}: {error}") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path}: {_key_given_twice(text, str(error))}{error}") from None


def _key_given_twice(text: str, message: str) -> str:
    """tomllib says where such a key's value ends, but not which key it is."""
    if not message.startswith("Cannot overwrite a value"):
        return ""
    line = re.search(r"at line (\d+)", message)
    keys = _TOML_KEY.findall("\n".join(text.split("\n")[: int(line[1]) if line else None]))
    return f"{keys[-1]} is given twice: " if keys else ""


def _from_environment(environ: Mapping[str, str]) -> dict[str, str]:
    found = {}
    for name, value in environ.items():
        injected = name == "ANTFACETS_PORT" and value.startswith("tcp://")
        if not name.startswith(PREFIX) or injected or any(fnmatchcase(name, other) for other in _NOT_SETTINGS):
            continue
        key = name.removeprefix(PREFIX).lower()
        if key not in Settings.model_fields:
            raise SettingsError(f"{name}: unknown setting")
        if value:
            found[key] = value
    return found
