"""Notices what has gone wrong, keeps its history, and tells the operator."""
