"""Makes a flow runnable, with the sentence model that it names, if any."""

from dialogue_apps.encoders import load_encoder
from dialogue_apps.engine.script import Script, intent_examples
from dialogue_apps.flow.format import Flow
from dialogue_apps.language.intents import IntentModel, train


def compile_flow(flow: Flow, intent_model: bytes | None = None) -> Script:
    """Trains the flow's intents, unless given the model that they were published with."""
    encoder = load_encoder(flow.embeddings) if flow.embeddings else None
    if intent_model is not None:
        return Script(flow, IntentModel.from_bytes(intent_model, encoder))
    return Script(flow, train(intent_examples(flow), language=flow.language, encoder=encoder))
