"""What a dialogue is and how it runs."""
