"""What the classifier makes of callers' words. The sentences are model-labelled."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialogue_apps.language.intents import REJECT_BELOW, Guess, built_in_examples, train
from dialogue_apps.language.intents.pack import load_pack
from dialogue_apps.language.intents.ridge import fit_ridge
from dialogue_apps.language.intents.spelling import exact_key, tokenize

BUILT_IN = built_in_examples("en")
MENU = {
    "billing": [
        "I have a question about my bill",
        "I was charged twice",
        "pay my invoice",
        "why is my bill so high",
    ],
    "technical_support": [
        "my internet is not working",
        "the router keeps dropping the connection",
        "I need technical help",
        "wifi is slow",
    ],
    "cancel": ["I want to cancel my subscription", "close my account", "end my contract"],
}
quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@pytest.fixture(scope="module")
def bare():
    return train(BUILT_IN)


@pytest.fixture(scope="module")
def menu():
    return train({**BUILT_IN, **MENU})


def heard(model, text, among=None):
    guess = model.classify(text, among)
    return None if guess.rejected else guess.intent


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("can I talk to a real person", "agent"),
        ("no, get me an operator", "agent"),
        ("I've been on hold for ages, just let me talk to a human", "agent"),
        ("I need to talk to a live representative about my bill", "agent"),
        ("sorry what was that", "repeat"),
        ("could you repeat that please", "repeat"),
        ("sorry I didn\u2019t quite catch that", "repeat"),
        ("that's all, bye", "goodbye"),
        ("ok thanks goodbye", "goodbye"),
        ("I want to hang up", "goodbye"),
    ],
)
def test_paraphrases_of_built_in_intents_are_caught(bare, menu, text, intent):
    assert heard(bare, text) == heard(menu, text) == intent


@pytest.mark.parametrize(
    "text",
    [
        "yes I am at home",
        "no thanks",
        "next Tuesday at three",
        "I want a technician to install it",
        "it's plugged in",
        "John Smith",
        "12 Baker Street, London",
        "my internet is broken again",
        "I want to speak about my bill",
        "I'd like to speak to Doctor Jones",
        "one person",
        "by Friday",
        "I didn't get the email",
        "uh huh",
        "don't hang up",
    ],
)
def test_ordinary_answers_are_not_built_in_intents(bare, menu, text):
    assert heard(bare, text) is None
    assert heard(menu, text, BUILT_IN) is None


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("billing", "billing"),
        ("my bill", "billing"),
        ("I want to speak about my bill", "billing"),
        ("there's a mistake on my last invoice", "billing"),
        ("tech support", "technical_support"),
        ("my internet is broken again", "technical_support"),
        ("the wifi doesn't work", "technical_support"),
        ("cancellation", "cancel"),
        ("stop my subscripton", "cancel"),
        ("what's the weather like", None),
        ("asdf", None),
        ("yes", None),
        ("my", None),
        ("I have a question", None),
        ("I want a pizza", None),
    ],
)
def test_a_small_menu(menu, text, intent):
    assert heard(menu, text) == intent


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("yes please", "yes"),
        ("yes I am at home", "yes"),
        ("\N{THUMBS UP SIGN}", "yes"),
        ("no thanks", "no"),
        ("no, get me an operator", "agent"),
        ("I don't know", None),
        ("no idea", None),
        ("is it going to rain", "weather"),
        ("what time do you open", "hours"),
        ("good morning", "greeting"),
    ],
)
def test_the_background_does_not_defeat_an_intent_that_resembles_it(text, intent):
    examples = {
        "yes": ["yes", "yeah sure", "\N{THUMBS UP SIGN}"],
        "no": ["no", "nope"],
        "weather": ["what's the weather like", "will it rain"],
        "hours": ["when are you open", "opening hours"],
        "greeting": ["hello", "morning"],
    }
    assert heard(train({**BUILT_IN, **examples}), text) == intent


@pytest.mark.parametrize("text", ["close my account", "CLOSE my account!", " close, my  accöunt. "])
def test_an_example_is_certain(menu, text):
    assert menu.classify(text) == Guess("cancel", 1.0, rejected=False)


@pytest.mark.parametrize("text", ["close my account", "please cancel my subscription"])
def test_an_intent_outside_among_is_rejected(menu, text):
    guess = menu.classify(text, ["billing", "agent"])
    assert guess.rejected
    assert guess.intent in ("billing", "agent")


def test_questions_may_have_intents_with_the_same_examples():
    model = train({"at_home": ["yes I am"], "adult": ["yes I am"]})
    for intent in "at_home", "adult":
        assert model.classify("yes I am", [intent]) == Guess(intent, 1.0, rejected=False)
        assert heard(model, "yes I am indeed", [intent]) == intent


def test_a_flows_own_intent_wins_a_tie_with_a_built_in_one():
    assert heard(train({**BUILT_IN, "order_done": ["that's all"]}), "That's all.") == "order_done"


@pytest.mark.parametrize("name", ["lost_card", "lost-card", "lostCard"])
def test_the_name_counts_as_an_example(name):
    assert heard(train({name: [], **MENU}), "I lost my card") == name


@pytest.mark.parametrize("among", [[], ["never_trained"]])
def test_with_nothing_to_choose_from_the_intent_is_empty(menu, among):
    assert menu.classify("my bill", among) == Guess("", 0.0, rejected=True)


@pytest.mark.parametrize("language", ["en", "xx"])
@pytest.mark.parametrize("examples", [{}, {"_": []}, {"_": ["", "?"]}])
def test_a_model_without_examples_rejects(examples, language):
    assert train(examples, language=language).classify("hello").rejected


@pytest.mark.parametrize("text", ["", "  ", "?!", "\x00", "\ud800", "x" * 100_000, "你好"], ids=len)
def test_odd_text_is_rejected(menu, text):
    assert menu.classify(text).rejected


@pytest.mark.parametrize(
    ("language", "has_pack"),
    [("en", True), ("en-GB", True), ("EN_us", True), ("xx", False), ("", False), ("../en", False)],
)
def test_a_language_tag_finds_its_pack(language, has_pack):
    expected = {"agent", "repeat", "goodbye"} if has_pack else set()
    assert set(built_in_examples(language)) == expected


def test_a_language_without_a_pack_still_classifies():
    examples = {"facture": ["payer ma facture"], "panne": ["ma connexion est coupée"]}
    assert heard(train(examples, language="fr"), "connexion coupee") == "panne"


@pytest.mark.parametrize(
    "forms",
    [
        "bill bills billing",
        "charge charged charges",
        "cancel cancelled cancellation",
        "copy copies",
    ],
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len(set(map(load_pack("en").spelling.stem, forms.split()))) == 1


def test_the_pack_does_not_contradict_itself():
    pack = load_pack("en")
    others = [*pack.background.values(), *pack.near_misses.values()]
    groups = [*pack.built_in.values(), [text for texts in others for text in texts]]
    keys = [{exact_key(tokenize(text)) for text in texts} for texts in groups]
    assert sum(map(len, keys)) == len(set().union(*keys))


def test_ignoring_rows_equals_fitting_without_them():
    random = np.random.default_rng(0)
    points = random.normal(size=(12, 5)).astype(np.float32)
    gram = points @ points.T
    targets, ignored = random.random((2, 3, 12)) < 0.3
    weights = fit_ridge(gram, targets, ignored, penalty=0.5)
    for fitted, target, kept in zip(weights, targets, ~ignored, strict=True):
        system = gram[np.ix_(kept, kept)] + 0.5 * np.eye(kept.sum())
        assert fitted[kept] == pytest.approx(np.linalg.solve(system, target[kept]), abs=1e-5)
        assert fitted[~kept] == pytest.approx(0, abs=1e-5)


def test_training_and_serving_import_nothing_heavy():
    script = (
        "import sys, dialogue_apps.encoders; from dialogue_apps.language.intents import train;"
        "train({'a': ['b']}).classify('c');"
        "assert not {'scipy', 'django', 'onnxruntime', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@quick
@given(st.text(), st.sets(st.sampled_from([*BUILT_IN, *MENU]), min_size=1))
def test_any_text_gets_a_sound_guess(menu, text, among):
    guess = menu.classify(text, among)
    assert guess.intent in among
    assert 0 <= guess.confidence <= 1
    assert guess.rejected == (guess.confidence < REJECT_BELOW)


@quick
@given(
    st.dictionaries(
        st.text("abc_", min_size=1),
        st.lists(st.from_regex(r"[a-d]{1,4}( [a-d]{1,4}){0,3}", fullmatch=True), max_size=3),
        max_size=4,
    )
)
def test_every_example_is_recognised(examples):
    model = train(examples, language="xx")
    for intent, texts in examples.items():
        for text in texts:
            assert model.classify(f"{text.upper()}!", [intent]) == Guess(intent, 1.0, False)
