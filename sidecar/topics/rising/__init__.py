"""The keys of `significant_terms` on `_topics.all`: phrases that the matches hold more often than a background."""
