"""The proxy that adds topics to searches. `docs/architecture.md` follows one search through it."""
