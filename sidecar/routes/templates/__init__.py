"""Search templates. The cluster renders each as the caller, and what comes out is planned like any other search."""

from sidecar.routes.templates.rendering import Templates

__all__ = ["Templates"]
