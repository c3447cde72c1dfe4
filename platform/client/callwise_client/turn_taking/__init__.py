"""Reading a Scheduler policy: the features of a micro-turn, and how long to wait after it."""
