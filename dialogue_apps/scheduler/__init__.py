"""The Scheduler: it sits between a voice client and a service, and decides when to speak."""
