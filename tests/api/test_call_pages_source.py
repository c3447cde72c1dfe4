"""An example goes into the designer's file without disturbing it. «…» marks what is added."""

import re

import pytest

from dialogue_apps.engine.outputs import Refused
from studio.source_editing import with_example

YAML = "name: shop  # Café ☕😀\nstart: a\nmodules: {a: {end: true}}\n"
JSON = '{\n\t"name": "shop", "title": "\\ud83d\\ude00é",'
JSON += ' "start": "a",\n\t"modules": {"a": {"end": true}}'


def added(marked, example="hi there"):
    source = re.sub("«.*?»", "", marked, flags=re.DOTALL)
    return with_example(source.encode(), "agent", example).source.decode()


@pytest.mark.parametrize(
    "marked",
    [
        YAML + "intents:\n  agent:\n    - one  # First.«\n    - hi there»\n\n  # Next.\n  b: [x]\n",
        YAML + "intents:\n  agent:\n  - >-\n    one\n    two«\n  - hi there»\n\n  b: [x]",
        YAML + 'intents: {agent: [one«, "hi there"»]}',
        YAML + 'intents: {«"agent": ["hi there"]»}',
        YAML + 'intents:\n  agent: [\n    one,  # First.«\n    "hi there",»\n  ]',
        YAML + 'intents:\n  agent: «[»"one, two"«, "hi there"]»  # Alone.',
        YAML + "intents:\n  b:\n    - x«\n  agent:\n    - hi there»\n# The end.",
        YAML + "«intents:\n  agent:\n    - hi there\n»",
        ("\ufeff" + YAML + "intents:\n  agent:\n    - one«\n    - hi there»\n").replace(
            "\n", "\r\n"
        ),
        JSON + ',\n\t"intents": {"agent": [\n\t\t"one"«,\n\t\t"hi there"»\n\t]}\n}',
        JSON + '«,\n\t"intents": {"agent": ["hi there"]}»\n}',
    ],
)
def test_only_the_example_is_added(marked):
    assert added(marked) == re.sub("[«»]", "", marked)


@pytest.mark.parametrize("example", ["null", "a: b # c", '"{{ x }}" \\', "- 10:30", "*é😀"])
def test_any_words_stay_words(example):
    assert added(YAML + "intents:\n  agent:\n    - one\n", example)


def test_a_list_that_two_intents_share_is_refused():
    with pytest.raises(Refused, match="by hand"):
        added(YAML + "intents: {agent: &same [one], b: *same}")
