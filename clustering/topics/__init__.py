"""From heaps to labelled topics."""
