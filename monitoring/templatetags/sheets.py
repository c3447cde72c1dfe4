"""Tags that draw a sheet's tables and numbers."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import template
from django.utils import dateformat, timezone

from monitoring.sentences import amount
from monitoring.sheets import Column, Table, Unit

register = template.Library()

NO_VALUE = "\N{EN DASH}"


@register.filter
def shown(value: Any, unit: Unit) -> str:
    if value is None:
        return NO_VALUE
    match unit:
        case "count":
            return f"{round(value):,}"
        case "percent":
            return f"{value:.1%}"
        case "number":
            return amount(value)
        case "milliseconds":
            return f"{1000 * value:,.0f} ms"
        case "seconds":
            minutes, seconds = divmod(round(value), 60)
            return f"{minutes} min {seconds:02} s" if minutes > 0 else f"{value:.1f} s"
    if isinstance(value, datetime):
        return dateformat.format(timezone.localtime(value), "j M Y, H:i:s")
    return str(value)


@register.filter
def signed(value: float) -> str:
    return amount(value, "+")


@register.inclusion_tag("monitoring/table.html", takes_context=True)
def table(context: template.Context, name: str, *, heading: bool = True) -> dict[str, Any]:
    """One of the sheet's tables, with its title and its CSV link."""
    chosen: Table = context["tables"][name]
    return {
        "name": name,
        "table": chosen,
        "heading": heading,
        "csv": context["csv_link"] + name,
        "rows": [
            {"link": row.get("link"), "cells": [_cell(row, column) for column in chosen.columns]}
            for row in chosen.rows
        ],
    }


def _cell(row: Mapping[str, Any], column: Column) -> dict[str, Any]:
    unit = row.get("unit", column.unit) if column.unit == "number" else column.unit
    low, high = (row.get(f"{column.key}_{side}") for side in ("low", "high"))
    start, end = shown(low, unit), shown(high, unit)
    return {
        "text": shown(row.get(column.key), unit),
        "range": "" if low is None or start == end else f"{start} to {end}",
        "is_number": unit not in ("text", "time"),
    }
