import shutil

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub.errors import LocalEntryNotFoundError

from dialogue_apps import encoders
from dialogue_apps.encoders import DEFAULT_EMBEDDINGS, EncoderUnavailable, load_encoder
from dialogue_apps.language.intents import IntentModel, UnreadableModel, built_in_examples, train

EXAMPLES = {
    "billing": ["I have a question about my bill", "I was charged twice", "pay my invoice"],
    "technical_support": ["my internet is not working", "wifi is slow", "the router is broken"],
    "cancel": ["I want to cancel my subscription", "close my account", "end my contract"],
}


@pytest.fixture(scope="module")
def encoder():
    try:
        return load_encoder(DEFAULT_EMBEDDINGS)
    except EncoderUnavailable as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def model(encoder):
    return train({**built_in_examples("en"), **EXAMPLES}, encoder=encoder)


@pytest.fixture
def folder(encoder, tmp_path):
    for file in "tokenizer.json", "onnx/model_quantized.onnx":
        shutil.copy(huggingface_hub.try_to_load_from_cache(DEFAULT_EMBEDDINGS, file), tmp_path)
    return tmp_path


@pytest.fixture
def offline(monkeypatch):
    def fail(*_):
        raise LocalEntryNotFoundError("no connection")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fail)


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("a payment", "billing"),
        ("no broadband since Monday", "technical_support"),
        ("terminate the membership", "cancel"),
        ("can I talk to a real person", "agent"),
        ("sorry what was that", "repeat"),
        ("that's all, bye", "goodbye"),
        ("what's the weather like", None),
        ("next Tuesday at three", None),
        ("asdf \ud800", None),
        pytest.param("banana " * 10_000, None, id="long"),
    ],
)
def test_embeddings_understand_other_words(model, text, intent):
    guess = model.classify(text)
    assert (None if guess.rejected else guess.intent) == intent


def test_a_vector_does_not_depend_on_its_batch(encoder):
    together = encoder.encode(["my bill", "something else, and a good deal longer"])
    assert np.array_equal(together[0], encoder.encode(["my bill"])[0])
    assert encoder.encode([]).shape == (0, 384)


def test_an_encoder_is_loaded_once(encoder):
    assert load_encoder(DEFAULT_EMBEDDINGS) is encoder


def test_a_cached_encoder_needs_no_network(encoder, offline):
    assert load_encoder.__wrapped__(DEFAULT_EMBEDDINGS).digest == encoder.digest


def test_a_folder_with_the_same_files_opens_the_same_model(model, folder):
    reopened = IntentModel.from_bytes(model.to_bytes(), load_encoder(str(folder)))
    assert reopened.classify("a payment") == model.classify("a payment")


def test_a_changed_file_is_refused(model, folder):
    with (folder / "tokenizer.json").open("a") as file:
        file.write("\n")
    with pytest.raises(UnreadableModel, match="publish again"):
        IntentModel.from_bytes(model.to_bytes(), load_encoder(str(folder)))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("someone/absent", "not cached and huggingface.co did not supply it"),
        ("{folder}/absent", "no such folder"),
        ("{folder}", "needs tokenizer.json and one of"),
    ],
)
def test_a_missing_model_names_the_cause(offline, tmp_path, name, message):
    with pytest.raises(EncoderUnavailable, match=message):
        load_encoder(name.format(folder=tmp_path))


def test_broken_files_are_unavailable(tmp_path):
    for file in "tokenizer.json", "model.onnx":
        (tmp_path / file).write_text("broken")
    with pytest.raises(EncoderUnavailable, match="Cannot load the embeddings"):
        load_encoder(str(tmp_path))


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr(encoders, "find_spec", lambda _: None)
    with pytest.raises(EncoderUnavailable, match=r"\[embeddings\] extra"):
        load_encoder.__wrapped__(DEFAULT_EMBEDDINGS)
