"""Progress on a terminal. A pipe gets none."""

import sys


def show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        end = "\r\033[K" if done == total else "\r"
        print(f"{done:,} of {total:,} calls", end=end, file=sys.stderr)
