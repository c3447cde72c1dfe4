"""Read files of recorded turns: what the scorer's loader reads, with types checked and groups."""

import gzip
import io
import unicodedata
import zlib
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from benchmarks.turns import Turn, Word

_GZIP_MAGIC = b"\x1f\x8b"
_SHORTEST_USUAL_WORD_MS = 10


class TurnFileError(ValueError):
    """The message names the file, the line and the cause."""


class Recording(NamedTuple):
    turns: list[Turn]
    groups: list[str | None]
    """By turn. Groups share no speakers."""


class _Row(BaseModel):
    call: str | int
    prompt: str | None
    words: list[tuple[str, FiniteFloat, FiniteFloat]] = Field(min_length=1)
    group: object = None


def read_turns(path: Path) -> Recording:
    recording = Recording([], [])
    for number, line in enumerate(io.StringIO(_read_text(path), newline=None), start=1):
        if not line.strip():
            continue
        try:
            row = _Row.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "each line must be one JSON object"
            raise TurnFileError(f"{path}, line {number}: {where}: {first['msg']}") from error
        words = tuple(
            Word(_composed(text), round(start), round(end)) for text, start, end in row.words
        )
        turn = Turn(str(row.call), _composed(row.prompt or ""), words)
        if any(pause < 0 for pause in turn.pauses_ms):
            raise TurnFileError(f"{path}, line {number}: a word starts before the last one ends")
        recording.turns.append(turn)
        recording.groups.append(None if row.group is None else str(row.group))
    if not recording.turns:
        raise TurnFileError(f"{path}: there are no turns")
    _check_milliseconds(path, recording.turns)
    return recording


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        return (gzip.decompress(data) if data.startswith(_GZIP_MAGIC) else data).decode("utf-8-sig")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TurnFileError(f"{path}: the gzip data is damaged ({error})") from error
    except OSError as error:
        raise TurnFileError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise TurnFileError(f"{path}: the file is not UTF-8; save it as UTF-8") from error


def _check_milliseconds(path: Path, turns: list[Turn]) -> None:
    length = sum(turn.words[-1].end_ms - turn.words[0].start_ms for turn in turns)
    if length < _SHORTEST_USUAL_WORD_MS * sum(len(turn.words) for turn in turns):
        raise TurnFileError(f"{path}: words are too short to be speech; give times in milliseconds")
