import pytest

from dialogue_apps.language.slots import Choices

MENU = Choices(
    {
        "billing": ["invoice", "pay my bill"],
        "technical_support": ["support", "wi-fi", "battery"],
        "support_plan": ["warranty"],
        "change": ["option 9"],
    }
)


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("BILLING please", "billing"),
        ("my invoices", "billing"),
        ("I'd like to pay the bill", "billing"),
        ("technical support", "technical_support"),
        ("batteries", "technical_support"),
        ("the wifi", "technical_support"),
        ("a support plan", "support_plan"),
        ("option nine", "change"),
        ("the second one", "technical_support"),
        ("the last one", "change"),
        ("number three", "support_plan"),
        ("one", "billing"),
        ("billing, no sorry, support", "technical_support"),
        ("not billing, support", "technical_support"),
        ("warranty instead of billing", "support_plan"),
        ("no, billing", "billing"),
        ("waranty", "support_plan"),
        ("invocie", "billing"),
        ("billing or support", None),
        ("I don't want billing", None),
        ("neither billing nor support", None),
        ("the seventh one", None),
        ("one moment", None),
        ("charge", None),
        ("willing", None),
        ("", None),
    ],
)
def test_answer(text, option):
    mention = MENU.answer(text)
    assert (mention and mention.value) == option


def test_find_gives_each_option_with_its_words():
    text = "Invoices, and the Support Plan"
    found = [(text[m.start : m.end], m.value) for m in MENU.find(text)]
    assert found == [("Invoices", "billing"), ("Support Plan", "support_plan")]


def test_a_name_that_two_options_share_is_no_answer():
    cards = Choices({"debit": ["card"], "credit": ["card"]})
    assert cards.answer("card") is None


def test_a_shared_name_gives_way_to_a_clear_one():
    cards = Choices({"debit": ["card"], "credit": ["card"]})
    assert cards.answer("my debit card").value == "debit"


def test_a_number_in_a_name_is_not_a_position():
    sizes = Choices({"large": ["2"], "small": ["1"]})
    assert sizes.answer("two").value == "large"


def test_an_unlisted_number_is_not_a_position_among_numbers():
    assert Choices({"10": [], "20": []}).answer("2") is None


def test_empty_options_and_names_match_nothing():
    assert Choices({}).answer("the first one") is None
    assert Choices({"a_b": ["", " "]}).find("anything") == []
