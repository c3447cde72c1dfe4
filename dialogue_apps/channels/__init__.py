"""The ways in: thin translations from a protocol to `calls`."""
