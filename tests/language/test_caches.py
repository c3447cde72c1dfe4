from datetime import datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from dialogue_apps.language.slots import Choices, answer, find, windows
from dialogue_apps.language.slots.pack import load
from dialogue_apps.language.slots.utterance import Utterance
from dialogue_apps.language.word_cache import WordCache

NOW = datetime.fromisoformat("2027-03-10T09:30")
PACK, _ = load("en")
RULES = [rule for rules in PACK._rules.values() for rule in rules]
WORDS = """
1 5 12 24 930 2027 5th 10:30 3/4 - . , a and at to from in of on the no not yes that is right one
half quarter hundred second oh may friday next last ago days minutes pm night tomorrow please zebra
"""
MATCHER = windows.Matcher(RULES, PACK._alphabet.size)


def remembered(matcher, symbols):
    return [
        (place, match.rank, place + match.first, place + match.last)
        for place, matches in matcher.matches(matcher.classes_of(symbols))
        for match in matches
    ]


def tried_one_by_one(symbols):
    return [
        (place, rank, *match.span(rule.core))
        for place, symbol in enumerate(symbols)
        for rank, rule in enumerate(RULES)
        if symbol in rule.pattern.first
        and (match := rule.match(symbols, place))
        and match[rule.core]
    ]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=10))
def test_remembered_matches_are_those_of_the_rules(words):
    symbols = Utterance(" ".join(words), PACK).symbols
    matches = tried_one_by_one(symbols)
    assert remembered(MATCHER, symbols) == matches
    for _, rank, _, _ in matches:
        cues = RULES[rank].pattern.cues
        assert not cues or not cues.isdisjoint(symbols)


def test_a_matcher_that_fills_up_within_a_text_still_matches(monkeypatch):
    monkeypatch.setattr(windows, "_MOST_WINDOWS", 3)
    matcher = windows.Matcher(RULES, PACK._alphabet.size)
    symbols = Utterance("on may 5th from 5 pm to 10:30 please", PACK).symbols
    assert remembered(matcher, symbols) == tried_one_by_one(symbols)
    assert matcher._size <= 3


def test_a_word_cache_is_bounded_and_keeps_no_long_numbers():
    cache = WordCache(str.upper, capacity=2)
    for word in ("4111", "four-one-one-one", "x" * 100):
        assert cache[word] == word.upper()
    assert not cache
    assert [cache[word] for word in "abc"] == ["A", "B", "C"]
    assert len(cache) <= 2


def test_a_repeated_text_follows_the_clock():
    days = [answer("date", "tomorrow", now=NOW.replace(day=day)).value for day in (10, 20)]
    assert days == ["2027-03-11", "2027-03-21"]


def test_changing_a_value_does_not_change_the_next():
    find("time_range", "from 9 to 11", now=NOW)[0].value.clear()
    assert find("time_range", "from 9 to 11", now=NOW)[0].value["start"] == "09:00"


def test_a_name_is_found_wherever_it_recurs():
    choices = Choices({"book_club": []})
    starts = [choices.find(f"{lead}book club")[0].start for lead in ("", "  add  the ")]
    assert starts == [0, 11]
