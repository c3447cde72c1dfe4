"""Tell what a caller means, from a few examples of each intent. See docs/intents.md."""

from dialogue_apps.language.intents.confidence import REJECT_BELOW
from dialogue_apps.language.intents.meaning import Encoder
from dialogue_apps.language.intents.model import Guess, IntentModel
from dialogue_apps.language.intents.pack import built_in_examples
from dialogue_apps.language.intents.storage import UnreadableModel
from dialogue_apps.language.intents.training import train

__all__ = [
    "REJECT_BELOW",
    "Encoder",
    "Guess",
    "IntentModel",
    "UnreadableModel",
    "built_in_examples",
    "train",
]
