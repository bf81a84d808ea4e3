"""How `check` and `learn` reach the cluster: credentials, calls, indices, and advice when one of those fails."""

from sidecar.config.settings import Settings

# The settings that say where the cluster is, and how to call it.
CONNECTION = ("upstream", *(name for name in Settings.model_fields if "upstream_" in name or "aws_" in name))
