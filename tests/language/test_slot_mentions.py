"""Every mention in a sentence that answers no particular question."""

from datetime import UTC, datetime

import pytest

from dialogue_apps.language.slots import UnknownLanguageError, find

NOW = datetime.fromisoformat("2027-03-10T09:30")  # A Wednesday.
BOOKING = "Six of us, 2 nights from June 4th, arriving at 7:45 pm"


@pytest.mark.parametrize(
    ("slot_type", "text", "expected"),
    [
        ("number", BOOKING, {"Six": 6}),
        ("duration", BOOKING, {"2 nights": 172_800}),
        ("date", BOOKING, {"June 4th": "2027-06-04"}),
        ("time", BOOKING, {"7:45 pm": "19:45"}),
        ("datetime", BOOKING, {"June 4th, arriving at 7:45 pm": "2027-06-04T19:45"}),
        ("boolean", "Yep, that's correct", {"Yep": True}),
        ("ordinal", "the forty-second caller", {"forty-second": 42}),
        ("digits", "code 0042 and pin 9 9 1", {"0042": "0042", "9 9 1": "991"}),
        ("number", "İİ 🙂 nine hundred and four", {"nine hundred and four": 904}),
        ("number", "I prefer the blue one, model X200", {}),
        ("date", "the 8th to the 11th of May", {"8th": "2027-05-08", "11th of May": "2027-05-11"}),
        ("date", "from May 30 until the 2nd", {"May 30": "2027-05-30", "2nd": "2027-06-02"}),
        ("number", "a table for 2 tonight", {"2": 2}),
        ("time", "see you, 8 tonight", {"8": "20:00"}),
        ("date", "Friday's delivery", {"Friday's": "2027-03-12"}),
        ("date", "Jan 5 '19", {"Jan 5 '19": "2019-01-05"}),
        ("date", "the 1st of the month", {"1st of the month": "2027-04-01"}),
        ("date", "the day after the 5th", {"the day after the 5th": "2027-04-06"}),
        ("date", "August 3-9", {"August 3": "2027-08-03", "9": "2027-08-09"}),
        ("date", "Saturday to Thursday", {"Saturday": "2027-03-13", "Thursday": "2027-03-18"}),
        ("date", "in three working days", {"in three working days": "2027-03-15"}),
        ("date", "the last Monday of May", {"last Monday of May": "2027-05-31"}),
        ("date", "ring 555-12-10-2020", {}),
        ("time", "at 8 or 9 pm", {"8": "20:00", "9 pm": "21:00"}),
        ("time", "I live at 12 Elm Street", {}),
        ("time", "three", {}),
        ("time_range", "open 9-5:30", {"9-5:30": {"start": "09:00", "end": "17:30"}}),
        ("duration", "I paid ten days ago", {}),
    ],
)
def test_mentions_and_their_words(slot_type, text, expected):
    found = find(slot_type, text, now=NOW)
    assert [(text[m.start : m.end], m.value) for m in found] == list(expected.items())


def test_a_count_without_a_numeral_is_marked_implied():
    found = find("number", "a ticket for 3 students", now=NOW)
    assert [(mention.value, mention.implied) for mention in found] == [(1, True), (3, False)]


@pytest.mark.parametrize("language", ["xx", "", "../en", "zz-GB"])
def test_a_language_without_a_pack_is_refused(language):
    with pytest.raises(UnknownLanguageError, match="no slot pack"):
        find("date", "today", now=NOW, language=language)


@pytest.mark.parametrize(
    "text",
    [
        "have you got anything free on the 9th of August",
        "we are booked in on the 9th of August",
        "I've booked a van from the 9th of August",
    ],
)
def test_a_booking_is_not_taken_for_the_past(text):
    now = datetime(2030, 3, 11, tzinfo=UTC)
    assert [mention.value for mention in find("date", text, now=now)] == ["2030-08-09"]
