import gzip
import json
import random

import pytest

from benchmarks import turns
from benchmarks.turn_files import read_turns
from benchmarks.turn_taking import main, plain


def recorded(name, count=240):
    """Speakers pause after "blue" and end on "green", which the prior cannot know."""
    rng = random.Random(name)
    rows = []
    for number in range(count):
        words, now = [], 0
        for text in [*rng.choices(["red", "blue"], k=rng.randrange(4)), "green"]:
            words.append([text, now, now + 300])
            now += 300 + (rng.randrange(200, 1500) if text == "blue" else 0)
        rows.append({"call": f"{name}{number % 12}", "prompt": "which colours", "words": words})
    return rows


def write(path, rows):
    data = "".join(json.dumps(row) + "\n" for row in rows).encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def run(capsys, *arguments):
    assert main([str(argument) for argument in arguments]) == 0
    *lines, last = capsys.readouterr().out.splitlines()
    return "\n".join(lines), json.loads(last)


@pytest.fixture
def train(tmp_path):
    return write(tmp_path / "train.jsonl.gz", recorded("a"))


def test_the_scorer_gives_a_timer_a_ratio_of_one(train):
    for result in turns.score(turns.FixedTimer(), turns.load(train)):
        assert result.ratio == pytest.approx(1, abs=0.03)


def test_it_reads_what_the_scorer_reads(train):
    assert read_turns(train).turns == turns.load(train)


def test_it_beats_the_timer_on_other_speakers(capsys, tmp_path, train):
    text, figures = run(capsys, train, write(tmp_path / "test.jsonl", recorded("b")))
    for percent in (5, 10):
        low, high = figures[f"ratio_{percent}_interval"]
        assert low <= figures[f"ratio_{percent}"] <= high < 0.3
        assert figures[f"policy_ms_{percent}"] < figures[f"timer_ms_{percent}"]
    assert "Note" not in text


def test_it_notes_calls_that_are_in_both_files(capsys, train):
    text, figures = run(capsys, train, train)
    assert "share 12 of their calls" in text
    assert figures["shared_calls"] == 12


def test_capitals_and_punctuation_change_nothing(capsys, tmp_path, train):
    rows = recorded("a")
    for row in rows:
        row["prompt"] = "Which colours?"
        row["words"][0][0] = row["words"][0][0].title()
        row["words"][-1][0] += "."
    written = write(tmp_path / "written.jsonl", rows)
    assert run(capsys, written, written) == run(capsys, train, train)


@pytest.mark.parametrize(
    ("written", "heard"),
    [
        ('"Yes,"', "yes"),
        ("I\u2019m", "i'm"),
        ("Uh-huh.", "uh-huh"),
        ("th--", "th--"),
        ("th--.", "th--"),
    ],
)
def test_words_are_made_plain(written, heard):
    assert plain(written) == heard


def test_cross_validation_never_trains_on_the_group_that_it_scores(capsys, tmp_path):
    first = [row | {"group": "first"} for row in recorded("a")]
    alike = [row | {"group": "second"} for row in recorded("b")]
    swap = {"blue": "green", "green": "blue", "red": "red"}
    opposite = [row | {"words": [[swap[w], *at] for w, *at in row["words"]]} for row in alike]
    _, good = run(capsys, write(tmp_path / "a.jsonl", first + alike), "--cross-validate")
    _, bad = run(capsys, write(tmp_path / "b.jsonl", first + opposite), "--cross-validate")
    assert good["ratio_10"] < 0.3
    assert bad["ratio_10"] is None or bad["ratio_10"] > 1


def test_cross_validation_needs_groups(capsys, train):
    assert main([str(train), "--cross-validate"]) == 1
    assert "a group on every turn" in capsys.readouterr().err


def test_turns_without_pauses_have_no_ratio(capsys, tmp_path, train):
    test = write(tmp_path / "test.jsonl", [{"call": 1, "prompt": "", "words": [["hi", 0, 300]]}])
    text, figures = run(capsys, train, test)
    assert "no ratio" in text
    assert figures["ratio_5"] is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        (b"\n", "no turns"),
        (b"call,prompt,words", "line 1: each line must be one JSON object"),
        (b'\n{"call": "a", "words": [["hi", 0, 300]]}', "line 2: prompt: Field required"),
        (b'{"call": "a", "prompt": "", "words": []}', "line 1: words"),
        (b'{"call": "a", "prompt": "", "words": [["hi", 0, NaN]]}', "finite number"),
        (b'{"call": "a", "prompt": "", "words": [["a", 0, 300], ["b", 9, 600]]}', "starts before"),
        (b'{"call": "a", "prompt": "", "words": [["hi", 0, 0.3]]}', "milliseconds"),
        ("{}".encode("utf-16"), "not UTF-8"),
        (gzip.compress(b"{}", mtime=0)[:-6], "damaged"),
    ],
)
def test_a_bad_file_gets_a_clear_error(capsys, tmp_path, train, content, message):
    path = tmp_path / "bad.jsonl"
    if content is not None:
        path.write_bytes(content)
    assert main([str(train), str(path)]) == 1
    assert message in capsys.readouterr().err
