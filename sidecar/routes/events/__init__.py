"""Which topics people are shown, and which they select: as metrics, and as lines for the setting `events`."""
