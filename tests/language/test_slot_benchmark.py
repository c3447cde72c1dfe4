import json

import pytest

from benchmarks.slots import main


def case(slot_type, text, *readings, lang="en"):
    expected = [{"text": "", "values": values} for values in readings]
    row = {"lang": lang, "text": text, "reference": "2027-03-10T09:30:00", "type": slot_type}
    return json.dumps(row | {"expected": expected})


def run(tmp_path, *lines):
    path = tmp_path / "cases.jsonl"
    path.write_text("\n".join(lines))
    return main([str(path), "--seed", "1"])


@pytest.mark.parametrize(
    ("line", "accuracy"),
    [
        (case("time", "ring me at 4", ["04:00:00", "16:00:00"]), 1),
        (case("time", "ring me at 4", ["04:00:00"]), 0),
        (case("datetime", "tomorrow at 4 pm", ["2027-03-11 16:00:00"]), 1),
        (case("number", "2 cats and 3 dogs", [2], [3]), 1),
        (case("number", "2 cats and 3 dogs", [3], [2]), 0),
        (case("number", "2 cats and 3 dogs", [2]), 0),
        (case("boolean", "yes", [1]), 0),
        (case("temporal", "a plain sentence"), 1),
        (case("temporal", "wait two hours"), 0),
    ],
)
def test_scoring_is_strict(tmp_path, capsys, line, accuracy):
    assert run(tmp_path, line) == 0
    result = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert (result["cases"], result["accuracy"]) == (1, accuracy)
    assert list(result["by_type"].values()) == [accuracy]
    assert "microseconds_per_slot" in result
    assert "accuracy" in result["baseline"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "holds no cases"),
        ("{", "line 1"),
        ("[]", "must be a JSON object"),
        ('{"type": "date"}', "no field 'text'"),
        (case("colour", "red"), "unknown type"),
        (case("date", "today", lang="xx"), "no slot pack"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, capsys, line, message):
    assert run(tmp_path, line) == 1
    assert message in capsys.readouterr().err


def test_a_missing_file_is_refused(tmp_path, capsys):
    assert main([str(tmp_path / "absent.jsonl")]) == 1
    assert "cannot read" in capsys.readouterr().err
