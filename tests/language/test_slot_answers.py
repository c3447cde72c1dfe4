"""What a reply means, given the type that the question asked for."""

from datetime import datetime

import pytest

from dialogue_apps.language.slots import answer

NOW = datetime.fromisoformat("2027-03-10T09:30")  # A Wednesday.


def meant(slot_type, text, **options):
    mention = answer(slot_type, text, now=NOW, **options)
    return mention and mention.value


def replies(text):
    return [reply.strip() for reply in text.replace("\n", "|").split("|") if reply.strip()]


YES = """
I am | it is | I do | of course | that's right | no problem | uh-huh | mm-hmm | done | um yes
sure why not | I think so | no sorry yes | yes I have no internet | sounds good to me | ok | 👍🏽
I don't mind | go ahead | it works | I don't see why not
"""
NO = """
I'm not | I don't | yeah no | not yet | that's wrong | of course not | uh-uh | no thanks
yes, no wait, no | okay I don't want it | no that's fine | I don't think so | the answer is no
it's not working | not really | please don't | no, not yes
"""
NEITHER = """
I don't know | not sure | no idea | maybe | yeah I'm not sure | yes or no | yes but no
I am looking for pizza | I don't understand | I can't hear you | turn right | good morning
right now I am busy | I want to correct my address | is that right? | okay what does it cost
"""


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (text, value)
        for texts, value in ((YES, True), (NO, False), (NEITHER, None))
        for text in replies(texts)
    ],
)
def test_yes_or_no(text, value):
    assert meant("boolean", text) is value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("three nights", 3),
        ("about 5", 5),
        ("a room for two", 2),
        ("table for 4 at 7", 4),
        ("two no three", 3),
        ("not two, three", 3),
        ("one twenty", 120),
        ("twenty five hundred", 2500),
        ("two point five million", 2_500_000),
        ("twelve dollars fifty", 12.5),
        ("$1,250.50", 1250.5),
        ("minus four", -4),
        ("1½", 1.5),
        ("\uff12\uff13", 23),
        ("eight out of ten", 8),
        ("me and my brother", 2),
        ("two or three", None),
        ("tomorrow at 5", None),
        ("one moment", None),
        ("1e999", None),
    ],
)
def test_number(text, value):
    found = meant("number", text)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("the second one", 2),
        ("twenty first", 21),
        ("3rd", 3),
        ("three", 3),
        ("first no second", 2),
        ("wait a second", None),
        ("one second", None),
    ],
)
def test_ordinal(text, value):
    assert meant("ordinal", text) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("oh two one three four", "02134"),
        ("double five six", "556"),
        ("oh seven nine double oh", "07900"),
        ("twenty-three forty-five", "2345"),
        ("one eight hundred five five five one two", "180055512"),
        ("(415) 555-0100", "4155550100"),
        ("it's um 12 uh 34", "1234"),
        ("oh, it's 4521", "4521"),
        ("oh, 4521", "4521"),
        ("my 2 cards end in 4432", "4432"),
        ("one two three no sorry one two four", "124"),
        ("1234 sorry 5", None),
        ("one two for five", None),
        ("oh", None),
    ],
)
def test_digits(text, value):
    assert meant("digits", text) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("the 5th", "2027-04-05"),
        ("12", "2027-03-12"),
        ("wednesday", "2027-03-17"),
        ("this wednesday", "2027-03-10"),
        ("next friday", "2027-03-19"),
        ("last tuesday", "2027-03-02"),
        ("a week from friday", "2027-03-19"),
        ("end of the month", "2027-03-31"),
        ("may I come on may first", "2027-05-01"),
        ("march fifth eighty six", "1986-03-05"),
        ("oh three fifteen nineteen ninety", "1990-03-15"),
        ("february 29", "2028-02-29"),
        ("good friday", "2027-03-26"),
        ("12/31/9999", "9999-12-31"),
        ("tomorrow, thursday", "2027-03-11"),
        ("Monday, no sorry, Tuesday", "2027-03-16"),
        ("not Monday, Tuesday", "2027-03-16"),
        ("tuesday not monday", "2027-03-16"),
        ("no, tuesday", "2027-03-16"),
        ("monday doesn't work, how about friday", "2027-03-12"),
        ("move it from monday to thursday", "2027-03-18"),
        ("june 5, no the 6th", "2027-06-06"),
        ("monday or tuesday", None),
        ("anything but monday", None),
        ("monday, no wait", None),
        ("february 30", None),
        ("monday, no, february 30", None),
        ("next week", None),
        ("in 99999999 years", None),
        ("the 2nd floor", None),
        ("I sat down", None),
    ],
)
def test_date(text, value):
    assert meant("date", text) == value


@pytest.mark.parametrize(
    ("text", "options", "value"),
    [
        ("3/4/2027", {}, "2027-03-04"),
        ("3/4/2027", {"language": "en-US"}, "2027-03-04"),
        ("3/4/2027", {"language": "en-GB"}, "2027-04-03"),
        ("13/4/2027", {}, "2027-04-13"),
        ("friday", {"prefer": "past"}, "2027-03-05"),
        ("it was on friday", {}, "2027-03-05"),
        ("it was on friday", {"prefer": "future"}, "2027-03-12"),
        ("I was hoping for friday", {}, "2027-03-12"),
        ("I booked a table for friday", {}, "2027-03-12"),
        ("march 2", {}, "2027-03-02"),
        ("march 2", {"prefer": "future"}, "2028-03-02"),
        ("5/6/35", {}, "2035-05-06"),
        ("5/6/35", {"prefer": "past"}, "1935-05-06"),
    ],
)
def test_region_tense_and_preference_settle_a_date(text, options, value):
    assert meant("date", text, **options) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("three", "15:00"),
        ("nine", "09:00"),
        ("half three", "15:30"),
        ("quarter to five", "16:45"),
        ("ten to 12 pm", "11:50"),
        ("seven oh five", "07:05"),
        ("five thirty five p.m.", "17:35"),
        ("12 am", "00:00"),
        ("two at night", "02:00"),
        ("03:15", "03:15"),
        ("18:35:20", "18:35:20"),
        ("fourteen hundred", "14:00"),
        ("oh nine thirty", "09:30"),
        ("dinner at 8", "20:00"),
        ("good evening 9 please", "09:00"),
        ("table for 4 at 6", "18:00"),
        ("in half an hour", "10:00"),
        ("8 pm no 9", "21:00"),
        ("at 3 or 4", None),
        ("3 people", None),
        ("25:00", None),
        ("9:75", None),
    ],
)
def test_time(text, value):
    assert meant("time", text) == value


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("2 to 4", ("14:00", "16:00")),
        ("10 to 11", ("10:00", "11:00")),
        ("between 10 and 2", ("10:00", "14:00")),
        ("11 to 1 pm", ("11:00", "13:00")),
        ("9am-5pm", ("09:00", "17:00")),
        ("from 10 pm to 2", ("22:00", "02:00")),
        ("tomorrow evening from 7 to 9", ("19:00", "21:00")),
        ("at 3 for an hour", ("15:00", "16:00")),
        ("late afternoon", ("15:00", "18:00")),
        ("after 3", ("15:00", "23:59")),
        ("2 to 4 no 3 to 5", ("15:00", "17:00")),
        ("2 to 4 people", None),
        ("3 in the afternoon", None),
        ("good morning", None),
    ],
)
def test_time_range(text, ends):
    assert meant("time_range", text) == (ends and {"start": ends[0], "end": ends[1]})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("tomorrow three thirty", "2027-03-11T15:30"),
        ("8 am", "2027-03-11T08:00"),
        ("today at 8", "2027-03-10T20:00"),
        ("friday at midnight", "2027-03-13T00:00"),
        ("in 20 minutes", "2027-03-10T09:50"),
        ("2027-03-15T18:35", "2027-03-15T18:35"),
        ("monday at 3 no 4", "2027-03-15T16:00"),
        ("monday at 3, no tuesday", "2027-03-16T15:00"),
        ("not monday at 3, tuesday at 4", "2027-03-16T16:00"),
        ("monday at 3 or tuesday at 4", None),
        ("next week at 3", None),
        ("tomorrow", None),
    ],
)
def test_datetime(text, value):
    assert meant("datetime", text) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("an hour and a half", 5400),
        ("1h30", 5400),
        ("three quarters of an hour", 2700),
        ("2 hours 15 minutes", 8100),
        ("three nights", 259_200),
        ("1 hour no 2 hours", 7200),
        ("two or three hours", None),
        ("thirty", None),
    ],
)
def test_duration(text, value):
    assert meant("duration", text) == value
