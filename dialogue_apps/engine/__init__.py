"""One step of one call, as a pure function."""
