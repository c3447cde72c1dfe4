"""What a page shows. The same sheet is drawn as HTML, sent by the API, and saved as CSV."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from monitoring.charts import Figure
from monitoring.scope import Scope

Unit = Literal["text", "count", "percent", "number", "seconds", "milliseconds", "time"]
"""Values are plain: a percent is a share from 0 to 1, and milliseconds are given in seconds."""


class Column(NamedTuple):
    key: str
    title: str
    unit: Unit = "text"
    has_range: bool = False
    """Rows also have KEY_low and KEY_high."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Mapping[str, Any]]
    """A row's `link`, if it has one, is where its first cell leads. It may have its own `unit`."""
    empty: str = "Nothing yet."

    @property
    def keys(self) -> list[str]:
        ends = ("", "_low", "_high")
        return [c.key + end for c in self.columns for end in (ends if c.has_range else ends[:1])]

    def records(self) -> list[dict[str, Any]]:
        keys = self.keys
        return [{key: row.get(key) for key in keys} for row in self.rows]


@dataclass(frozen=True)
class Sheet:
    title: str
    template: str
    context: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    is_live: bool = True
    """Whether the page keeps itself up to date."""


class Section(NamedTuple):
    """A tab. `build` raises Refused for a parameter that makes no sense."""

    label: str
    build: Callable[[Scope], Sheet]
    assets: Sequence[str] = ()
    """Style sheets and ES modules of its own, as static paths."""
    is_filtered: bool = True
