"""Understanding what callers say: intents and slots."""
