"""The tabs of an app's pages, in order."""

from monitoring.sections import calls, flow, health, overview, points, turn_taking
from monitoring.sheets import Section

SECTIONS = {
    "overview": Section("Overview", overview.build),
    "flow": Section("Call flow", flow.build, flow.ASSETS),
    "points": Section("Design points", points.build),
    "turn-taking": Section("Turn-taking", turn_taking.build),
    "calls": Section("Calls", calls.build, calls.ASSETS),
    "health": Section("Health", health.build, ["health/health.css"], is_filtered=False),
}
