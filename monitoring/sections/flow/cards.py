"""What the picture says about one module."""

from dataclasses import dataclass
from typing import NamedTuple

from monitoring import charts, sentences
from monitoring.reports import PointReport
from monitoring.scope import Scope
from monitoring.sections.flow.traffic import ENDINGS, Module

WIDTH = 236
_MOST_ALTERNATIVES = 5
_LETTERS_A_LINE = 36
# The heights of a card's parts, as flow.css sets them.
_HEAD, _LINE, _TROUBLES, _ENDING, _VERDICT, _ALTERNATIVE = 52, 15, 38, 25, 31, 17


class Trouble(NamedTuple):
    title: str
    times: int
    link: str = ""


class Share(NamedTuple):
    name: str
    text: str = ""
    percent: int = 0
    colour: str = ""


@dataclass(frozen=True)
class Card:
    module: Module
    link: str
    prompt_lines: int
    troubles: list[Trouble]
    ending: str
    shares: list[Share]
    point: PointReport | None
    point_link: str

    @property
    def height(self) -> int:
        return (
            _HEAD
            + _LINE * self.prompt_lines
            + _TROUBLES * bool(self.troubles)
            + _ENDING * bool(self.ending)
            + _VERDICT * bool(self.shares)
            + _ALTERNATIVE * len(self.shares)
        )

    @property
    def verdict(self) -> str:
        return sentences.headline(self.point) if self.point else "No longer a design point"


def card_of(module: Module, point: PointReport | None, scope: Scope) -> Card:
    prompt = module.design.prompt
    return Card(
        module=module,
        link=scope.link("calls", module=module.name),
        prompt_lines=bool(prompt) + (len(prompt) > _LETTERS_A_LINE),
        troubles=_troubles(module, scope),
        ending=_ending(module),
        shares=_shares(module, point),
        point=point,
        point_link=scope.link("points", point=module.name) if point else "",
    )


def short(count: int) -> str:
    """At most five characters, so that a growing count never needs more room."""
    if count < 10_000:
        return f"{count:,}"
    rounded = float(f"{count:.3g}")
    return f"{rounded / 1e3:g}k" if rounded < 1e6 else f"{rounded / 1e6:g}M"


def _troubles(module: Module, scope: Scope) -> list[Trouble]:
    kind, times = module.design.kind, module.troubles
    link = scope.link("calls", module=module.name, ending="hangup") if module.hangups else ""
    hangups = Trouble("hang-ups", module.hangups, link)
    if kind in ("ask", "form") or times.keys() & {"rejections", "timeouts"}:
        return [hangups, *(Trouble(k, times.get(k, 0)) for k in ("rejections", "timeouts"))]
    if kind == "decision":
        completed = Trouble("completed", module.endings.get("resolved", 0))
        rest = sum(module.endings.values()) - hangups.times - completed.times
        return [hangups, completed, Trouble("other ends", rest)]
    if kind == "call" or times or module.hangups:
        return [hangups, Trouble("failures", times.get("failures", 0))]
    return []


def _ending(module: Module) -> str:
    """Only where calls are meant to end. The table has every module's endings."""
    kind = module.design.kind
    endings = [
        f"{short(module.endings[how])} {title.lower()}"
        for how, title in ENDINGS.items()
        if how in module.endings and how != "hangup"
    ]
    if kind in ("end", "transfer") or (kind == "removed" and endings):
        return ", ".join(endings) or "No call ended here"
    return ""


def _shares(module: Module, point: PointReport | None) -> list[Share]:
    """In the designer's order. Where there are many, the busiest and a line for the rest."""
    now = {}
    for position, row in enumerate(point.alternatives if point else ()):
        if row.status != "retired":
            text = _percent(row.share) if row.status == "active" else row.status
            colour = charts.colour(position, row.status)
            now[row.id] = Share(row.id, text, round(100 * row.share), colour)
    gone = "retired" if point else ""
    shares = [now.get(name, Share(name, gone)) for name in module.design.alternatives]
    if len(shares) <= _MOST_ALTERNATIVES:
        return shares
    kept = sorted(shares, key=lambda share: -share.percent)[: _MOST_ALTERNATIVES - 1]
    return [*(s for s in shares if s in kept), Share(f"and {len(shares) - len(kept)} more")]


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 0.999999 else f"{share:.0%}"
