"""The sufficient statistics of one batch of calls, and their stored form."""

import json
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from learning.effects.features import FEATURES
from learning.effects.levels import Codes, Tally

Rows = NDArray[np.void]

ROW = np.dtype(
    [
        ("arm", "<i4"),
        ("offer", "<u4"),  # Stands for the set of eligible arms.
        ("rank", "<i8"),  # Of the first call of the row's stretch of time.
        ("extreme", "<f8"),  # Zero, or the size of the one extreme call that the row is about.
        ("count", "<f8"),
        ("sums", "<f8", FEATURES),
        ("squares", "<f8"),  # Of the returns.
    ]
)
PAIRS = np.triu_indices(FEATURES)
PRODUCTS = np.dtype([("arm", "<i4"), ("extreme", "<f8"), ("sums", "<f8", len(PAIRS[0]))])
"""Sums of products of features, for the whole point that `arm` belongs to."""

_VERSION = 1


@dataclass(frozen=True)
class Summary:
    calls: int
    largest: list[float]
    """The sizes of the few largest rewards."""
    arms: list[tuple[str, str]]
    """Point and arm. Rows refer to positions in this list."""
    variables: dict[str, Tally]
    blocks: Rows
    """By stretch of time, offer and arm."""
    products: Rows
    packed_cells: bytes
    """By context, offer and arm. Compressed, since only recent batches' are ever read."""

    def cells(self) -> tuple[Rows, Codes]:
        """The rows by context, and each one's code for each variable."""
        data, width = zlib.decompress(self.packed_cells), len(self.variables)
        rows = np.frombuffer(data, ROW, len(data) // (ROW.itemsize + width))
        return rows, np.frombuffer(data, np.uint8, offset=rows.nbytes).reshape(len(rows), width)

    def to_bytes(self) -> bytes:
        head = [_VERSION, self.calls, self.largest, self.arms, self.variables]
        line = json.dumps([*head, len(self.blocks), len(self.products)], separators=(",", ":"))
        arrays = self.blocks.tobytes() + self.products.tobytes()
        return line.encode() + b"\n" + arrays + self.packed_cells

    @classmethod
    def from_bytes(cls, data: bytes) -> "Summary":
        data = bytes(data)  # Some databases hand back a memoryview.
        start = data.index(b"\n") + 1
        body = memoryview(data)[start:]
        version, *head = json.loads(data[:start])
        if version != _VERSION:
            raise ValueError(f"This summary has version {version}: rebuild it from the call log.")
        calls, largest, arms, variables, block_count, product_count = head
        blocks = np.frombuffer(body, ROW, block_count)
        products = np.frombuffer(body, PRODUCTS, product_count, blocks.nbytes)
        packed_cells = bytes(body[blocks.nbytes + products.nbytes :])
        arms = [(point, arm) for point, arm in arms]
        return cls(calls, largest, arms, variables, blocks, products, packed_cells)


def pack_cells(rows: Rows, codes: Codes) -> bytes:
    return zlib.compress(rows.tobytes() + codes.tobytes(), level=1)
