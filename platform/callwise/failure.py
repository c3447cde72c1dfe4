class Failure(Exception):
    """Stops a command, with a message that names the cause."""
