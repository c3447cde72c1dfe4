from datetime import datetime

import pytest

from dialogue_apps.language.slots import from_keypad, speak

NOW = datetime.fromisoformat("2027-03-10T09:30")


@pytest.mark.parametrize(
    ("value", "options", "words"),
    [
        (True, {}, "yes"),
        (False, {}, "no"),
        (12, {}, "12"),
        (3.0, {}, "3"),
        (-0.00001, {}, "minus 0.00001"),
        ("02134", {}, "0 2 1 3 4"),
        ("2027-03-15", {}, "Monday, March 15"),
        ("2027-03-15", {"language": "en-GB"}, "Monday, 15 March"),
        ("2027-03-15", {"now": NOW}, "Monday, March 15"),
        ("1990-06-03", {"now": NOW}, "Sunday, June 3, 1990"),
        ("18:35", {}, "6:35 PM"),
        ("00:00", {}, "12 AM"),
        ("2027-03-15T18:35", {}, "Monday, March 15 at 6:35 PM"),
        ({"start": "14:00", "end": "16:30"}, {}, "from 2 PM to 4:30 PM"),
        ({"start": "15:00", "end": "23:59"}, {}, "after 3 PM"),
        (5400, {"slot_type": "duration"}, "1 hour 30 minutes"),
        ("technical_support", {}, "technical support"),
        ("2027-02-30", {}, "2027-02-30"),
        (None, {}, ""),
    ],
)
def test_speak(value, options, words):
    assert speak(value, **options) == words


@pytest.mark.parametrize(
    ("slot_type", "keys", "value"),
    [
        ("boolean", "1", True),
        ("boolean", "2", False),
        ("boolean", "3", None),
        ("number", "042#", 42),
        ("number", "12*50", 12.5),
        ("number", "9" * 2000, None),
        ("number", "", None),
        ("ordinal", "0", None),
        ("digits", "02134#", "02134"),
        ("digits", "12*3", None),
        ("time", "1835", "18:35"),
        ("time", "0230", "02:30"),
        ("time", "230", "14:30"),
        ("time", "2575", None),
        ("date", "0403", "2027-04-03"),
        ("date", "06031990", "1990-06-03"),
        ("date", "0230", None),
        ("datetime", "04031835", "2027-04-03T18:35"),
        ("time_range", "14001600", {"start": "14:00", "end": "16:00"}),
        ("duration", "45", 2700),
    ],
    ids=lambda value: str(value)[:12],
)
def test_keypad(slot_type, keys, value):
    mention = from_keypad(slot_type, keys, now=NOW)
    assert (mention and mention.value) == value


def test_keyed_dates_follow_the_region_and_the_preference():
    assert from_keypad("date", "0403", now=NOW, language="en-GB").value == "2027-03-04"
    assert from_keypad("date", "0403", now=NOW, prefer="past").value == "2026-04-03"
