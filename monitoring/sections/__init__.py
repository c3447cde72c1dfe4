"""The tabs of an app's pages, in order."""

from monitoring.sections import overview, points, turn_taking
from monitoring.sheets import Section

SECTIONS = {
    "overview": Section("Overview", overview.build),
    "points": Section("Design points", points.build),
    "turn-taking": Section("Turn-taking", turn_taking.build),
}
