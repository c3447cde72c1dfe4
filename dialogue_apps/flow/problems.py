"""What is wrong with a flow, and where."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

Path = tuple[str | int, ...]
"""The keys and positions that lead to a value in a document."""


@dataclass(frozen=True)
class Problem:
    code: str
    message: str
    path: Path = ()
    severity: Literal["error", "warning"] = "error"
    file: str = ""
    line: int = 1

    def __str__(self) -> str:
        where = ".".join(map(str, self.path))
        cause = f"{where}: {self.message}" if where else self.message
        return f"{self.file}:{self.line}: {self.severity}: {cause}"


class FlowError(Exception):
    """A document that cannot be used, with every problem found in it."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = list(problems)


def suggestion(name: str, known: Iterable[str], likeness: float = 0.6) -> str:
    """A sentence that offers the nearest known name, with a leading space; or nothing."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=likeness)
    return f" Did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""
