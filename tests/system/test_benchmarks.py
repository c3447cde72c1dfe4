"""The benchmarks, at smoke size, on made-up data."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.replay import read_tests


def run(name, *arguments):
    command = [sys.executable, "-m", f"benchmarks.{name}", *map(str, arguments)]
    output = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    return json.loads(output.splitlines()[-1])


def test_replay_beats_the_even_split(tmp_path):
    rows = [f"t{n},{arm},300,{clicks}" for n in range(4) for arm, clicks in enumerate((6, 60))]
    (tmp_path / "tests.csv").write_text("\n".join(["test,arm,impressions,clicks", *rows]))
    figures = run("replay", tmp_path / "tests.csv")
    assert (
        1
        < figures["gain_low"]
        <= figures["gain"]
        < figures["gain_hindsight"]
        == pytest.approx(20 / 11, abs=1e-4)
    )
    assert figures["http"]["calls"] == 600


@pytest.mark.parametrize("typed", ["2551", "2,551", "2.551", "2 551", "2551.0"])
def test_replay_reads_counts_as_spreadsheets_write_them(tmp_path, typed):
    (tmp_path / "tests.csv").write_text(f"Test;Arm;Impressions;Clicks\nt;a;{typed};1\nt;b;9;1")
    assert read_tests(tmp_path / "tests.csv")[0].calls == 2_560


def test_calls_reports_both_kinds_of_app():
    figures = run("calls", "--calls", 20)
    assert figures["turns"]["per_second"] > 0 < figures["decisions"]["per_second"]


def test_update_learns_from_every_call():
    figures = run("update", "--calls", 50_500)  # Enough to be read on every core.
    assert (figures["calls"], figures["routine"]["calls"]) == (50_500, 51_500)


def test_verdicts_reports_its_rates():
    figures = run("verdicts", "--runs", 1)
    assert (figures["fixed_horizon_calls"], figures["simulated"]) == (10_602, True)


def test_off_policy_reweighs_the_log(tmp_path):
    logs = {"bandit": ["a,1,0.8"] * 8 + ["b,0,0.2"] * 2, "uniform": ["a,1,0.5", "b,0,0.5"]}
    for name, rows in logs.items():
        (tmp_path / name).write_bytes(
            gzip.compress("\n".join(["item,click,propensity", *rows]).encode())
        )
    figures = run("off_policy", tmp_path / "bandit", tmp_path / "uniform")
    assert figures["estimate"]["estimate"] == pytest.approx(figures["truth"]["logged"])


def test_scheduler_paper_draws_its_figures(tmp_path):
    page = tmp_path / "figures.html"
    size = ("--dialogues", 5, "--episodes", 60, "--error-rates", 0, 0.3)
    figures = run("scheduler_paper", *size, "--figures", page)
    assert 0 < figures["completion"] <= 1
    assert figures["mixed"]["duration_saved"] == 0 != figures["duration_saved"]
    assert "Figure 6" in page.read_text()


def test_task_turns_beats_the_timer_on_callers_who_pause(tmp_path):
    words = [["so", 400 * n + 900 * (n > 5), 400 * (n + 1) + 900 * (n > 5)] for n in range(12)]
    (tmp_path / "turns.jsonl").write_text(json.dumps({"call": "a", "prompt": "", "words": words}))
    figures = run("task_turns", tmp_path / "turns.jsonl", "--dialogues", 6, "--episodes", 60)
    assert figures["ratio_10"] < 1


def test_streams_holds_its_calls():
    figures = run("streams", "--calls", 10, "--seconds", 3)
    assert (figures["errors"], figures["partials_per_second"] > 0) == (0, True)
