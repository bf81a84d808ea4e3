"""A configuration file to start from."""

import json
from collections.abc import Sequence

from sidecar.commands import terminal
from sidecar.commands.check.probe import Probe
from sidecar.config.settings import IndexSettings, Settings


def write(probe: Probe, fields: Sequence[str], copied: Sequence[str], recurring: Sequence[str]) -> str:
    """The settings that were tried, with these `fields`. Hiding a label is only suggested: it may be a real name."""
    general, own = probe.client.settings, probe.settings
    given = [name for name in Settings.model_fields if name in general.model_fields_set]
    lines = [
        _line(name, getattr(general, name)) for name in given if name not in (*IndexSettings.model_fields, "indices")
    ]
    table = []
    for name, field in IndexSettings.model_fields.items():
        value = fields if name == "fields" else getattr(own, name)
        if name == "vocabulary":
            table += ["# Copy your vocabulary here too."] * bool(value)
        elif value and value != field.default:
            table.append(_line(name, value))
    if copied:
        table.append(f"# These seem to come from a footer. If so, add them to blocked_labels: {_toml(copied)}")
    if recurring:
        table.append(
            f"# These recur in unrelated searches. Add those that say nothing to hidden_labels: {_toml(recurring)}"
        )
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
