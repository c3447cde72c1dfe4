import json

import pytest

from benchmarks.intents import Row, main, score
from dialogue_apps.language.intents import Guess

TRAIN = "text,intent\npay my bill,billing\nthe router is broken,support\nwho won,oos\n"
TEST = "text,intent\nabout a bill,billing\nrouter down,support\npay a bill,support\nzebra,oos\n"


def run(tmp_path, test, *options):
    (tmp_path / "train.csv").write_text(TRAIN)
    (tmp_path / "test.csv").write_text(test)
    main([str(tmp_path / "train.csv"), str(tmp_path / "test.csv"), *options])


def test_it_ends_with_a_line_of_json(tmp_path, capsys):
    run(tmp_path, TEST, "--seed", "3")
    report = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert report["accuracy"] == report["baseline"]["accuracy"] == 2 / 3
    assert (report["off_topic_recall"], report["intents"], report["test_rows"]) == (1, 2, 4)


def test_scores_count_rejections_and_ties():
    rows = [Row("", intent) for intent in ("a", "a", "a", "b", "oos", "oos")]
    guesses = [Guess("a", value, value < 0.4) for value in (0.9, 0.8, 0.3, 0.7, 0.7, 0.1)]
    assert score(rows, guesses) == {
        "accuracy": 3 / 4,
        "accuracy_with_rejection": 2 / 4,
        "off_topic_recall": 1 / 2,
        "off_topic_auroc": 6.5 / 8,
    }
    assert set(score(rows[:4], guesses[:4])) == {"accuracy", "accuracy_with_rejection"}


@pytest.mark.parametrize(
    ("test", "options", "message"),
    [
        ("text,intent\nhello,greeting\n", [], "no examples of greeting"),
        ("text,intent\nhello,\n", [], "'hello' lacks its text or intent"),
        ("text,intent\nzebra,oos\n", [], "every row is off-topic"),
        (TEST, ["--embeddings", "./absent"], "no such folder"),
    ],
)
def test_bad_input_names_the_cause(tmp_path, test, options, message):
    with pytest.raises(SystemExit, match=message):
        run(tmp_path, test, *options)
