"""Simulated callers. They hear what a real caller would, and the learner sees only the log."""
