"""Counts by day, version, channel and context, so that no page needs to read the whole log."""
