"""Decides which windows are worked on, and when, so that they are never in the way of a search."""
