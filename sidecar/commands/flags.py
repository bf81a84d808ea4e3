"""Command-line flags, made from the settings."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_origin

import click

from sidecar.config.settings import Settings, SettingsError, load
from sidecar.config.vocabulary import Vocabulary

Command = TypeVar("Command", bound=Callable[..., Any])


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command `--config`, and a flag for each setting named."""

    def decorate(command: Command) -> Command:
        for name in reversed(names):
            command = _flag(name)(command)
        help_text = "A TOML file of settings."
        path = click.Path(dir_okay=False, path_type=Path)
        return click.option("--config", type=path, envvar="ANTFACETS_CONFIG", help=help_text)(command)

    return decorate


def load_settings(config: Path | None, flags: Mapping[str, Any]) -> Settings:
    try:
        return read_settings(config, flags)
    except SettingsError as error:
        raise click.ClickException(str(error)) from None


def read_settings(config: Path | None, flags: Mapping[str, Any]) -> Settings:
    """Raises SettingsError."""
    given = {
        name: ",".join(value) if isinstance(value, tuple) else value
        for name, value in flags.items()
        if value not in (None, ())
    }
    return load(given, config)


def _flag(name: str) -> Callable[[Command], Command]:
    field = Settings.model_fields[name]
    flag = name.replace("_", "-")
    shown = field.default if not field.is_required() and field.default not in (None, (), {}) else None
    help_text = f"{field.description}" + ("" if shown is None else f" [default: {str(shown).lower()}]")
    if field.annotation is bool:
        return click.option(f"--{flag}/--no-{flag}", default=None, help=help_text)
    is_list = get_origin(field.annotation) in (tuple, dict) or field.annotation is Vocabulary
    metavar = "LIST" if is_list else "NUMBER" if field.annotation in (int, float) else "TEXT"
    return click.option(f"--{flag}", multiple=is_list, metavar=metavar, help=help_text)
