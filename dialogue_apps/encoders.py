"""Sentence encoders for intents: ONNX models from the model hub or from a folder."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dialogue_apps.language.intents import Encoder

DEFAULT_EMBEDDINGS = "Xenova/all-MiniLM-L6-v2"

# In order of preference: the quantised model is a quarter of the size, and as accurate.
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
TOKENIZER_FILE = "tokenizer.json"
MAX_TOKENS = 128


class EncoderUnavailable(Exception):
    """The `embeddings` extra is missing, or the model cannot be fetched or run."""


@dataclass(frozen=True)
class EncoderFiles:
    model: Path
    tokenizer: Path


@cache
def load_encoder(name: str) -> Encoder:
    """The encoder in a local folder, or with this model-hub id. It is downloaded only once."""
    if not all(map(find_spec, ("huggingface_hub", "onnxruntime", "tokenizers"))):
        raise EncoderUnavailable(
            f"The embeddings {name!r} need callwise installed with its [embeddings] extra"
        )
    # The hub client, the tokenizer and the runtime share no base class for their errors.
    try:
        return OnnxEncoder(_locate(name))
    except Exception as error:
        raise EncoderUnavailable(f"Cannot load the embeddings {name!r}: {error}") from error


class OnnxEncoder:
    """The mean of a transformer's token vectors."""

    def __init__(self, files: EncoderFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.digest = _digest(files)
        self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Calls run side by side; one sentence needs no more.
        self._session = onnxruntime.InferenceSession(
            str(files.model), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        # A model of the wrong kind fails here, not in a call.
        self._width = len(self._encode_one("hello"))

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # One at a time: a quantised model scales by the whole batch, which would shift the vectors.
        vectors = [self._encode_one(text) for text in texts]
        return np.array(vectors, np.float32).reshape(len(texts), self._width)

    def _encode_one(self, text: str) -> NDArray[np.float32]:
        # The tokenizer refuses the lone surrogates that JSON can carry.
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids])
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return np.asarray(tokens.mean(axis=1)[0], np.float32)


def _locate(name: str) -> EncoderFiles:
    folder = Path(name).expanduser()
    if folder.is_dir():
        files = _find(partial(_in_folder, folder))
    elif name.startswith((".", "~")) or folder.is_absolute():
        raise FileNotFoundError("there is no such folder")
    else:
        # The cache comes first, so that a newer upload never replaces what versions depend on.
        files = _find(partial(_in_cache, name)) or _find(partial(_download, name))
    if files is None:
        raise FileNotFoundError(f"it needs {TOKENIZER_FILE} and one of {', '.join(MODEL_FILES)}")
    return files


def _find(fetch: Callable[[str], Path | None]) -> EncoderFiles | None:
    tokenizer = fetch(TOKENIZER_FILE)
    model = tokenizer and next(filter(None, map(fetch, MODEL_FILES)), None)
    return EncoderFiles(model, tokenizer) if model and tokenizer else None


def _in_folder(folder: Path, file: str) -> Path | None:
    return folder / file if (folder / file).is_file() else None


def _in_cache(repository: str, file: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(repository, file)
    return Path(path) if isinstance(path, str) else None


def _download(repository: str, file: str) -> Path | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        return Path(hf_hub_download(repository, file))
    except LocalEntryNotFoundError as error:
        raise ConnectionError(
            "it is not cached and huggingface.co did not supply it. "
            "Check the name and the connection, or name a local folder"
        ) from error
    except EntryNotFoundError:
        return None


def _digest(files: EncoderFiles) -> str:
    digest = hashlib.sha256()
    for path in files.model, files.tokenizer:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
