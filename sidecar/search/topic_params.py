"""The `topics` and `topics.*` URL parameters."""

from collections.abc import Mapping
from typing import Literal

import pydantic
from pydantic import BaseModel, ConfigDict, Field

from sidecar.config.settings import Algorithm, Count, Names, Settings, describe
from sidecar.proxy.params import is_ours
from sidecar.wire.errors import BadRequest


class TopicParams(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    topics: Literal["true", "", "false"] | None = None
    window: Count | None = Field(None, alias="topics.window")
    algorithm: Algorithm | None = Field(None, alias="topics.algorithm")
    fields: Names | None = Field(None, alias="topics.fields", min_length=1)
    query: str | None = Field(None, alias="topics.query")
    budget: float | None = Field(None, alias="topics.budget", gt=0, allow_inf_nan=False)

    def over(self, settings: Settings) -> Settings:
        """The settings for this request. A request cannot raise the operator's limits."""
        if self is _NONE and settings.window <= settings.max_window:
            return settings
        return settings.model_copy(
            update={
                "window": min(self.window or settings.window, settings.max_window),
                "budget": min(self.budget or settings.budget, settings.budget),
                "algorithm": self.algorithm or settings.algorithm,
                "fields": self.fields or settings.fields,
            }
        )


_NONE = TopicParams.model_validate({})


def parse(params: Mapping[str, str]) -> TopicParams:
    ours = {name: value for name, value in params.items() if is_ours(name)}
    try:
        return TopicParams.model_validate(ours) if ours else _NONE
    except pydantic.ValidationError as error:
        raise BadRequest(describe(error, "unknown parameter")) from None
