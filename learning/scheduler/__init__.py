"""Learning when to speak."""
