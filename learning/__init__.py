"""Call logs in; policies, estimates and verdicts out."""
