"""The browser voice client, and studies in which people try the Scheduler's strategies."""
