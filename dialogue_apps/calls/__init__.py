"""Apps, versions, the call log and policy snapshots, and running calls against them."""
