"""What may be claimed from the log, although traffic adapts and people look every day."""
