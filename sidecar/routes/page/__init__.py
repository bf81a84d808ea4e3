"""The search page. It is static, and uses only the public API."""
