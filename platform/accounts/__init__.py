"""People, API keys and the frame of every page."""
