import pytest

from dialogue_apps.flow.variants import variants_of
from tests.flows import load, problems

DECLARATIONS = """
variables:
  ok: boolean
  count: number
  word: text
  pin: {type: digits, sensitive: true}
  plan: {type: choice, choices: [basic, pro]}
rewards: {sold: 1}
intents: {billing: [my bill]}
backends: {crm: {url: "http://localhost/crm"}}
"""


def check(*modules, top=""):
    return problems("modules:\n" + "".join(f"  {m}\n" for m in modules) + top + DECLARATIONS)


@pytest.mark.parametrize(
    ("module", "code", "words"),
    [
        ("{next: bey}", "unknown_module", "Did you mean 'bye'?"),
        ("{run: [bey], next: bye}", "unknown_module", "Did you mean 'bye'?"),
        ("{next: bye, alternatives: {x: , y: {next: nowhere}}}", "unknown_module", "'nowhere'"),
        ("{say: '{{ cuont }}', next: bye}", "unknown_variable", "Did you mean 'count'?"),
        ("{ask: Hi, into: okk, next: bye}", "unknown_variable", "Did you mean 'ok'?"),
        ("{next: bye, context: [plans], alternatives: {x: }}", "unknown_variable", "'plan'?"),
        ("{reward: sould, next: bye}", "unknown_reward", "Did you mean 'sold'?"),
        ("{ask: Hi, intents: {biling: bye}}", "unknown_intent", "Did you mean 'billing'?"),
        ("{call: crn, next: bye, on_fail: bye}", "unknown_backend", "Did you mean 'crm'?"),
        ("{ask: Hi, into: plan, answers: {prp: bye}, next: bye}", "unknown_choice", "'pro'?"),
        ("{branch: [{when: plan == 'prp', next: bye}], next: bye}", "unknown_choice", "'pro'?"),
        ("{branch: [{when: word > 3, next: bye}], next: bye}", "bad_condition", "different types"),
        ("{branch: [{when: ok == 'yes', next: bye}], next: bye}", "bad_condition", "never equals"),
        ("{branch: [{when: count = 3, next: bye}], next: bye}", "bad_condition", "Liquid"),
        ("{branch: [{when: '{{ ok }}', next: bye}], next: bye}", "bad_condition", "without braces"),
        ("{say: '{{ word | upcse }}', next: bye}", "bad_template", "Did you mean 'upcase'?"),
        ("{say: '{% if ok %}', next: bye}", "bad_template", "Liquid"),
        ("{branch: [{when: pin == 1234, next: bye}], next: bye}", "bad_condition", "in quotes"),
        (
            "{branch: [{when: weekday == 'Monday', next: bye}], next: bye}",
            "unknown_weekday",
            "'monday'?",
        ),
        ("{set: {count: many}, next: bye}", "bad_value", "a number"),
        ("{ask: Hi, into: ok, run: [bye]}", "two_actions", "'ask' and 'run'"),
        ("{say: Hi, into: ok, next: bye}", "misplaced_field", "with 'ask'"),
        ("{end: true, next: bye}", "misplaced_field", "Remove 'next'"),
        ("{next: bye, alternatives: {x: {when: ok}}}", "misplaced_field", "always be eligible"),
        ("{ask: Hi, next: bye}", "missing_field", "listens for nothing"),
        ("{say: Hi}", "dead_end", "nowhere to go"),
        ("{ask: Hi, into: ok, answers: {yes: bye}}", "dead_end", "'no' leads nowhere"),
        ("{branch: [{when: ok, next: bye}]}", "dead_end", "no case holds"),
        ("{next: bye, alternatives: {x: , y: {next: null}}}", "dead_end", "nowhere to go"),
        ("{next: a}", "loop", "a -> a"),
        ("{run: [a], next: bye}", "loop", "a -> a"),
        ("{next: bye, alternatives: {x: , y: {next: a}}}", "loop", "a -> a"),
        ("{call: crm, next: bye, on_fail: a}", "loop", "a -> a"),
        ("{next: bye, context: [pin], alternatives: {x: }}", "sensitive_context", "'pin'"),
    ],
)
def test_it_names_the_error(module, code, words):
    (error,) = [p for p in check(f"a: {module}", "bye: {end: true}") if p.severity == "error"]
    assert (error.code, error.line) == (code, 2)
    assert words in error.message


def test_a_loop_through_error_handling_is_refused():
    found = check(
        "a: {call: crm, next: bye}",
        "oops: {say: Sorry, next: a}",
        "bye: {end: true}",
        top="defaults: {on_fail: oops}",
    )
    assert [problem.code for problem in found] == ["loop"]


def test_a_module_may_be_run_twice_and_a_loop_may_wait_for_the_caller():
    assert not check("a: {run: [b, b], next: c}", "b: {say: Hi}", "c: {ask: Hi, into: ok, next: a}")


def test_a_module_that_returns_is_a_dead_end_where_nothing_ran_it():
    found = check("a: {run: [b], next: b}", "b: {say: Hi}")
    assert [(problem.code, problem.line) for problem in found] == [("dead_end", 3)]


def test_a_flow_wide_route_must_lead_somewhere_too():
    found = check("a: {ask: Hi, into: ok, next: a}", "b: {say: Hi}", top="defaults: {keys: {0: b}}")
    assert [(problem.code, problem.line) for problem in found] == [("dead_end", 3)]


def test_a_path_longer_than_the_step_budget_is_refused():
    chain = [f"m{n}: {{next: m{n + 1}}}" for n in range(1_000)]
    assert [p.code for p in check("a: {next: m0}", *chain, "m1000: {end: true}")] == ["too_long"]


def test_many_runs_that_all_fall_back_to_one_menu_stay_tractable():
    keys = ", ".join(f"{n}: run{n}" for n in range(30))
    runs = [f"run{n}: {{run: [ask{n}], next: a}}" for n in range(30)]
    asks = [f"ask{n}: {{ask: Hi, into: ok, on_fail: a}}" for n in range(30)]
    assert not check(f"a: {{ask: Hi, keys: {{{keys}}}}}", *runs, *asks)


def test_warnings_do_not_stop_a_flow():
    checked = load("""
        rewards: {hang_up: -1}
        backends: {crm: {url: "http://localhost"}}
        modules:
          a: {call: crm, next: b}
          b: {end: true}
          c: {end: true}
    """)
    assert [(w.code, w.line) for w in checked.warnings] == [
        ("unused_reward", 1),
        ("no_failure_path", 4),
        ("unreachable", 6),
    ]


@pytest.mark.parametrize(
    "url", ["http://{{ word }}/x", "http://crm{{ word }}", "file:///etc", "http://u:p@crm/"]
)
def test_a_back_end_needs_a_fixed_host(url):
    flow = "variables: {word: text}\nmodules: {a: {end: true}}\n"
    flow += f"backends: {{crm: {{url: '{url}'}}}}"
    assert [problem.code for problem in problems(flow)] == ["bad_value"]


NOTICE = "notice: {say: We record calls., required: true, next: pay}"
BRANCH = ("b: {branch: [{when: ok, next: notice}], next: pay}", NOTICE)
REST = ("pay: {say: Pay, next: bye}", "bye: {end: true}")


@pytest.mark.parametrize(
    "modules",
    [
        ["a: {next: notice, alternatives: {x: , y: {next: pay}}}", NOTICE],
        ["a: {next: notice, alternatives: {x: , y: {end: true, next: null}}}", NOTICE],
        [
            "a: {run: [notice], next: pay, alternatives: {x: , y: {run: []}}}",
            "notice: {say: Hi, required: true}",
        ],
        [
            "a: {next: b, alternatives: {x: , y: {next: bye}}}",
            "b: {branch: [{when: ok, next: notice}], next: bye}",
            NOTICE,
        ],
        ["a: {ask: Hi, into: ok, next: notice, alternatives: {x: , y: {on_fail: pay}}}", NOTICE],
        [
            "a: {ask: Hi, into: ok, next: notice, alternatives: {x: , y: {answers: {no: bye}}}}",
            NOTICE,
        ],
        ["a: {set: {ok: true}, next: b, alternatives: {x: , y: {set: {ok: false}}}}", *BRANCH],
        [
            "a: {next: c, alternatives: {x: , y: {next: b}}}",
            "c: {set: {ok: true}, next: b}",
            *BRANCH,
        ],
        [
            "a: {next: b, alternatives: {x: , y: {next: c}}}",
            "c: {set: {ok: false}, next: b}",
            *BRANCH,
        ],
        [
            "a: {ask: Buy?, into: ok, answers: {yes: notice, no: bye}, alternatives: {x: ,"
            " y: {answers: {yes: copy, no: bye}, keys: {9: notice}}}}",
            "copy: {say: Pay, next: bye}",
            NOTICE,
        ],
        ["a: {next: notice, alternatives: {x: , y: {ask: Name?, into: word}}}", NOTICE],
        [
            "a: {next: notice, alternatives: {x: , y: {next: b}}}",
            "b: {ask: Name?, into: word, next: notice}",
            NOTICE,
        ],
    ],
)
def test_no_alternative_may_skip_a_required_module(modules):
    (problem,) = [p for p in check(*modules, *REST) if p.severity == "error"]
    assert (problem.code, problem.path[-1]) == ("required_skipped", "y")


@pytest.mark.parametrize(
    "override", ["{say: Hi}", "{say: null}", "{audio: hi.wav}", "{required: false}"]
)
def test_no_alternative_may_reword_a_required_module(override):
    module = (
        f"a: {{say: We record., required: true, end: true, alternatives: {{x: , y: {override}}}}}"
    )
    assert [problem.code for problem in check(module)] == ["required_reworded"]


@pytest.mark.parametrize("field", ["reprompts", "silence_reprompts", "confirm_prompt"])
def test_nor_may_it_reword_a_required_question_the_second_time_round(field):
    module = (
        "a: {ask: Agreed?, into: ok, required: true, next: a, alternatives: {x: , y: {%s: Eh?}}}"
    )
    assert [problem.code for problem in check(module % field)] == ["required_reworded"]


def test_nor_may_it_reword_one_through_a_variable():
    found = check(
        "a: {next: b, alternatives: {x: , y: {set: {word: never}}}}",
        "b: {say: 'We {{ word }} record.', required: true, end: true}",
    )
    assert [problem.code for problem in found] == ["required_reworded"]


def test_an_alternative_may_move_a_required_module_or_change_its_voice():
    assert not check(
        "a: {run: [notice, hello], next: bye, alternatives: {x: , y: {run: [hello, notice]}}}",
        "notice: {say: We record., required: true, alternatives: {x: , y: {voice: deep}}}",
        "hello: {say: Hello}",
        "bye: {end: true}",
    )


def revisions(module):
    (variants,) = variants_of(load(f"modules: {{a: {module}}}").flow).values()
    return {variant.alternative: variant.revision for variant in variants}


def test_a_revision_follows_content_and_nothing_else():
    before = revisions("{say: Hi, end: true, alternatives: {x: , y: {style: calm}}}")
    assert before == {"x": "b681f8b260", "y": "b168400252"}  # Stored logs hold these.
    reordered = "{end: true, note: New, say: Hi, alternatives: {y: {style: calm}, z: , x: }}"
    assert before.items() <= revisions(reordered).items()
    edited = revisions("{say: Hi, end: true, alternatives: {x: , y: {style: warm}}}")
    assert (edited["x"], edited["y"] == before["y"]) == (before["x"], False)
