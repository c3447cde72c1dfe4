import json
from datetime import date, datetime
from itertools import pairwise
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialogue_apps.language.slots import Choices, SlotType, answer, find, from_keypad, speak
from dialogue_apps.language.slots.pack import load

NOW = datetime.fromisoformat("2027-03-10T09:30")
quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)

CUES = """
0 1 5 12 24 31 00 99 930 2027 9999 0000 1e999 5th 10:30 3/4 - . , / a and at to from in of the no
not half quarter point hundred million second oh double may february friday next last ago after
days years hours minutes pm night noon tomorrow now over ^ ½
"""
speech = st.lists(st.sampled_from(CUES.split()), max_size=10)
texts = st.text(max_size=40) | speech.map(" ".join) | speech.map("".join)
clocks = st.times().map(lambda clock: clock.strftime("%H:%M"))


def check_everything(text, now=NOW, prefer=None):
    for slot_type in get_args(SlotType):
        found = find(slot_type, text, now=now, prefer=prefer)
        assert all(left.end <= right.start for left, right in pairwise(found))
        chosen = [read(slot_type, text, now=now, prefer=prefer) for read in (answer, from_keypad)]
        for mention in filter(None, found + chosen):
            assert 0 <= mention.start < mention.end <= len(text)
            json.dumps(mention.value, allow_nan=False)
            assert speak(mention.value, slot_type=slot_type)
    Choices({"first_class": ["half"], "friday": [text]}).answer(text)


@quick
@given(texts, st.datetimes(), st.sampled_from([None, "past", "future"]))
def test_any_text_gives_ordered_json_values(text, now, prefer):
    check_everything(text, now, prefer)


@pytest.mark.parametrize(
    "piece",
    ["9", "1 ", "1,", "1.", "1:", "a.", "no ", "trillion ", "may 5 ", "at 3 or ", "½ ", "²", "٣"],
)
def test_long_repetitive_text(piece):
    check_everything((piece * 2000)[:2000])


@pytest.mark.parametrize(
    "text",
    [
        "1/0",
        "million½",
        "0^-1",
        "9^999999999999",
        "1 point " + "123456789012345678 " * 9,
        "999999999999999999 working days ago",
        "in 999999999999999999 hours",
        "december 31 9999 at midnight",
        "the fifth friday of february",
        "1/1/0000",
        "\ud800 \x00",
    ],
    ids=ascii,
)
def test_values_at_the_limits(text):
    check_everything(text)


@quick
@given(
    st.tuples(st.just("boolean"), st.booleans())
    | st.tuples(st.just("number"), st.integers(-(10**12), 10**12))
    | st.tuples(st.just("number"), st.integers(-(10**6), 10**6).map(lambda cents: cents / 100))
    | st.tuples(st.just("digits"), st.text("0123456789", min_size=1, max_size=20))
    | st.tuples(st.just("time"), clocks)
    | st.tuples(st.just("duration"), st.integers(1, 10**7))
    | st.tuples(
        st.just("time_range"),
        st.lists(clocks, min_size=2, max_size=2, unique=True).map(
            lambda ends: {"start": ends[0], "end": ends[1]}
        ),
    )
)
def test_what_is_read_back_is_understood(case):
    slot_type, value = case
    assert answer(slot_type, speak(value, slot_type=slot_type), now=NOW).value == value


@quick
@given(st.dates(date(1900, 1, 1), date(2099, 12, 31)), clocks, st.sampled_from(["en", "en-GB"]))
def test_a_date_that_is_read_back_is_understood(day, clock, language):
    for slot_type, value in (("date", f"{day}"), ("datetime", f"{day}T{clock}")):
        words = speak(value, language, now=NOW)
        assert answer(slot_type, words, now=NOW, language=language).value == value


def test_a_pack_is_loaded_once_for_all_regions():
    assert load("en")[0] is load("en-GB")[0]
