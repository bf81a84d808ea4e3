"""A configuration file to start from."""

import json
from collections.abc import Sequence

from sidecar.commands import terminal
from sidecar.commands.check.probe import Probe
from sidecar.config.settings import IndexSettings, Settings


def write(
    probe: Probe, fields: Sequence[str], blocked: Sequence[str], hidden: Sequence[str], doubtful: Sequence[str]
) -> str:
    """The settings that were tried, with the cures that are safe. Those that may not be are comments."""
    general, own = probe.client.settings, probe.settings
    given = [name for name in Settings.model_fields if name in general.model_fields_set]
    lines = [
        _line(name, getattr(general, name)) for name in given if name not in (*IndexSettings.model_fields, "indices")
    ]
    more = {"blocked_labels": blocked, "hidden_labels": hidden}
    changed = {"fields": fields} | {name: list(dict.fromkeys([*getattr(own, name), *more[name]])) for name in more}
    table = []
    for name, field in IndexSettings.model_fields.items():
        value = changed.get(name, getattr(own, name))
        if name == "vocabulary":
            table += ["# Copy your vocabulary here too."] * bool(value)
        elif value and value != field.default:
            table.append(_line(name, value))
    if doubtful:
        table.append(f"# These recur too. Hide those that say nothing: {_toml(doubtful)}")
    for index in dict.fromkeys(name for name in probe.target.name.split(",") if not name.startswith("-")):
        lines += ["", f"[indices.{_toml(index)}]", *table]
    if not general.indices and "*" not in probe.target.name.split(","):
        lines += ["", "# Keep this last. Without it, no other index would get topics.", '[indices."*"]']
    return "\n".join(lines) + "\n"


def _line(name: str, value: object) -> str:
    return f"{name} = {_toml(value)}"


def _toml(value: object) -> str:
    """Strings, numbers, switches and lists of them are written in TOML as in JSON."""
    return terminal.printable(json.dumps(value, ensure_ascii=False, default=str))
