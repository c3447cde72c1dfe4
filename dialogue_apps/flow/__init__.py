"""The flow format: reading it, its expressions, and the completeness check."""
