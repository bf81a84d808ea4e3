"""The field `_topics.all`: the fields that its keys search, and the choice of the keys to offer."""
