"""Pages, charts and the reporting API."""
