"""The commands. Those that use the database import Django's models after opening it."""
