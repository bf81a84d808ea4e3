"""Profiles: what tells a telling word from a dull one in one collection, learnt once from a sample of it."""
