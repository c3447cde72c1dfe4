"""From a checked flow to a version that takes calls."""

from dialogue_apps.calls.catalog import publish_version
from dialogue_apps.calls.models import Version
from dialogue_apps.compiling import compile_flow
from dialogue_apps.flow.loading import CheckedFlow


def publish(checked: CheckedFlow, replacing: int | None = None) -> tuple[Version, bool]:
    """Trains the flow's intents and makes it current. Also says whether anything changed."""
    intent_model = compile_flow(checked.flow).intents.to_bytes()
    return publish_version(checked.flow.name, checked.flow, checked.source, intent_model, replacing)
