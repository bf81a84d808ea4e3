"""A `_search_with_clusters` request, from a POST's body or a GET's parameters."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import pydantic
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    StrictBool,
    model_validator,
)

import clustering
from sidecar.config.settings import describe
from sidecar.wire.errors import BadRequest
from sidecar.wire.jsontext import Json, Object, Spelled

# These are accepted, and served by the configured algorithm.
PLUGIN_ALGORITHMS = ("Lingo", "STC", "Bisecting K-Means")
_ACCEPTED = (*clustering.ALGORITHMS, *PLUGIN_ALGORITHMS, "Lingo3G")

_ROLES = ("title", "content", "language")
_SOURCES = ("_source.", "highlight.", "fields.")
_LANGUAGES = {"Brazilian": "Portuguese", "Chinese-Simplified": "Chinese", "Chinese-Traditional": "Chinese"}
_INVALID = "action_request_validation_exception"

GET_PARAMS = (
    *(f"field_mapping_{role}" for role in _ROLES),
    *("query_hint", "algorithm", "language", "max_hits", "create_ungrouped"),
)


def language_name(name: str) -> str:
    """The plugin's name for a language, as the library knows it."""
    return _LANGUAGES.get(name, name)


def _known_language(name: str) -> str:
    clustering.check_options(language=language_name(name))
    return language_name(name)


def _spec(spec: str) -> str:
    if not spec.startswith(_SOURCES):
        raise ValueError(f"a field must start with one of {', '.join(_SOURCES)}")
    return spec


def _roles(mapping: Json) -> Json:
    if not isinstance(mapping, dict):
        return mapping
    return {key.lower(): specs for key, specs in mapping.items() if key.lower() in _ROLES and specs is not None}


Number = Annotated[float, BeforeValidator(lambda value: float(value) if isinstance(value, Spelled) else value)]


class _Attributes(BaseModel):
    """Our algorithms choose these for themselves. Values that the plugin refused are still refused."""

    desiredClusterCount: int | None = Field(None, ge=1)
    ignoreWordIfInHigherDocsPercent: Number | None = Field(None, ge=0, le=1)


class PluginRequest(BaseModel):
    model_config = ConfigDict(frozen=True)

    search_request: dict[str, Any] = {}
    query_hint: str
    field_mapping: Annotated[dict[str, list[Annotated[str, AfterValidator(_spec)]]], BeforeValidator(_roles)] = {}
    algorithm: str = ""
    attributes: _Attributes | None = None
    max_hits: Annotated[NonNegativeInt | None, BeforeValidator(lambda value: None if value == "" else value)] = None
    language: Annotated[str, AfterValidator(_known_language)] | None = None
    create_ungrouped: StrictBool = False

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not any(self.field_mapping.values()):
            raise BadRequest("field_mapping: map at least one field to title or content", _INVALID)
        if self.algorithm and self.algorithm not in _ACCEPTED:
            raise BadRequest(f"No such algorithm: {self.algorithm}")
        return self


def from_body(body: Object) -> PluginRequest:
    if body.get("query_hint") is None:
        raise BadRequest('query_hint: required; it may be ""', _INVALID)
    try:
        return PluginRequest.model_validate({key: value for key, value in body.items() if value is not None})
    except pydantic.ValidationError as error:
        raise BadRequest(describe(error, "unknown key")) from None


def from_params(params: Mapping[str, str]) -> PluginRequest:
    if "q" not in params and "query_hint" not in params:
        raise BadRequest("a GET needs the parameter q or query_hint")
    specs = {role: params.get(f"field_mapping_{role}", "").split(",") for role in _ROLES}
    return from_body(
        {
            **{name: params.get(name) for name in ("algorithm", "language", "max_hits")},
            "query_hint": params.get("query_hint", params.get("q")),
            "field_mapping": {role: [spec.strip() for spec in found if spec.strip()] for role, found in specs.items()},
            "create_ungrouped": params.get("create_ungrouped", "").lower() == "true",
        }
    )
