"""Some JSON and some byte strings, as one value for the database."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import orjson


def pack(head: Any, bodies: Sequence[bytes]) -> bytes:
    return b"".join([orjson.dumps([head, list(map(len, bodies))]), b"\n", *bodies])


def unpack(data: bytes) -> tuple[Any, list[bytes]]:
    data = bytes(data)
    start = data.index(b"\n") + 1
    head, sizes = orjson.loads(data[:start])
    return head, [data[a:b] for a, b in pairwise(accumulate(sizes, initial=start))]
