"""The stored form of a model: a zip of NumPy arrays and a JSON header, never pickles."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A format fixes the layout and the arithmetic of `classify`, constants included. To change
# either, add a format and keep reading this one.
FORMAT = 1

Header = dict[str, Any]
Arrays = Mapping[str, NDArray[Any]]


class UnreadableModel(ValueError):
    """The data is no model that this release can open, or the encoder is not the model's."""


def dump(header: Header, arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    # A bare ZipInfo has a fixed date, so the same model always gives the same bytes.
    with zipfile.ZipFile(buffer, "w") as archive:
        text = json.dumps({"format": FORMAT, **header})
        archive.writestr(zipfile.ZipInfo("header.json"), text, zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as file:
                np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def load(data: bytes) -> tuple[Header, Arrays]:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(bytes(arrays.pop("header.json")))
        stored_format = header["format"]
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
        raise UnreadableModel(f"This is not an intent model, or it is damaged: {error}") from error
    if stored_format != FORMAT:
        raise UnreadableModel(
            f"The intent model has format {stored_format}, and this release reads {FORMAT}. "
            "Upgrade callwise."
        )
    return header, arrays
