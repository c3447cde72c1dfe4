"""Prints the call log, one event a row."""

import csv
import sys
from argparse import Namespace

import orjson

from callwise.startup import open_database


def export(options: Namespace) -> None:
    open_database()
    from dialogue_apps.calls.catalog import find_environment
    from monitoring.export import CSV_COLUMNS, as_csv_row, event_rows

    rows = event_rows(find_environment(options.app, sandbox=options.test))
    if options.format == "csv":
        writer = csv.writer(sys.stdout)
        writer.writerow(CSV_COLUMNS)
        writer.writerows(map(as_csv_row, rows))
    else:
        lines = (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
        sys.stdout.buffer.writelines(lines)
