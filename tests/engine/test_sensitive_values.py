import json

import pytest

from tests.flows import Talk

CLINIC = """
    variables:
      illness: {type: choice, choices: [asthma, flu], sensitive: true}
      born: {type: date, sensitive: true}
      income: {type: number, sensitive: true}
      code: {type: digits, length: 3, sensitive: true}
      amount: number
      more: text
    modules:
      a: {ask: Which?, into: illness, answers: {asthma: b, flu: b}}
      b: {ask: How much?, into: amount, next: c}
      c: {say: "Paying {{ amount }}.", ask: More?, into: more, next: d}
      d: {say: "Noted: {{ more }}", end: true}
"""


@pytest.mark.parametrize(
    "slip",
    [
        "I was born on the third of May nineteen eighty",
        "I earn forty two",
        "my asthma",
        "it is 731",
    ],
)
def test_no_way_of_saying_a_secret_reaches_the_log(slip):
    talk = Talk(CLINIC, {"born": "1980-05-03", "income": 42})
    assert [talk.say(text) for text in ("asthma", "250", slip)][-1] == f"Noted: {slip}"
    logged = json.dumps(talk.call.log)
    assert "asthma" not in logged and slip not in logged
    assert "Paying 250." in logged
