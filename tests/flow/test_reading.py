import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialogue_apps.examples import EXAMPLES
from dialogue_apps.flow.document import read_document
from dialogue_apps.flow.format import Flow, json_schema
from dialogue_apps.flow.loading import load_flow
from dialogue_apps.flow.problems import FlowError
from tests.flows import load, problems

LIVEBOX = EXAMPLES["livebox"].read_bytes()


def refusal(source):
    with pytest.raises(FlowError) as raised:
        load_flow(source, "flow.yaml")
    return raised.value.problems[0]


@pytest.mark.parametrize(
    "typed",
    ["02134", "yes", "no", "on", "10:30", "1.50", "1e3", "+33123", "true", "0x1F", "12", "2.5"],
)
def test_text_stays_as_typed(typed):
    assert load(f"modules: {{a: {{say: {typed}, end: true}}}}").flow.modules["a"].say == typed


@pytest.mark.parametrize("typed", ["true", "True", "yes", "on"])
def test_a_switch_takes_the_usual_spellings(typed):
    assert load(f"modules: {{a: {{end: {typed}}}}}").flow.modules["a"].end


@pytest.mark.parametrize(
    "saved",
    [
        LIVEBOX.replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + LIVEBOX,
        LIVEBOX.decode().encode("utf-16"),
        b"\n\n---\n" + LIVEBOX + b"\n---\n",
        json.dumps(read_document(LIVEBOX, "").data, indent="\t").encode(),
        json.dumps(read_document(LIVEBOX, "").data, separators=(",", ":")).encode(),
    ],
    ids=["crlf", "bom", "utf-16", "markers", "json-tabs", "json-compact"],
)
def test_the_way_a_file_is_saved_makes_no_difference(saved):
    assert load_flow(saved, "flow").flow == load_flow(LIVEBOX, "flow").flow


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_json_text_is_read_as_json_would(text):
    assert read_document(json.dumps({"say": text}).encode(), "flow.json").data == {"say": text}


def test_a_stored_flow_reads_back_the_same():
    flow = load_flow(LIVEBOX, "flow").flow
    assert Flow.model_validate_json(flow.model_dump_json(exclude_unset=True)) == flow


def test_the_schema_accepts_the_example_and_refuses_a_typo():
    data = read_document(LIVEBOX, "").data
    jsonschema.validate(data, json_schema())
    data["modules"]["greet"]["nxet"] = "bypass"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data, json_schema())


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("modules:\n  a:\n    sya: Hi\n    end: true", 3, "Did you mean 'say'?"),
        ("modules:\n  a:\n    End: true", 3, "Did you mean 'end'?"),
        ("modules:\n  a:\n    alternatives:\n      x: {stile: calm}", 4, "Did you mean 'style'?"),
        (
            "modules:\n  a:\n    branch:\n      - {when: x, nxt: a, next: a}",
            4,
            "Did you mean 'next'?",
        ),
        (
            "modules:\n  a:\n    form:\n      x: {ask: Hi, reprompt: Eh}",
            4,
            "Did you mean 'reprompts'?",
        ),
        ("learning: {gama: 1}\nmodules: {a: {end: true}}", 1, "Did you mean 'gamma'?"),
        ("modules:\n  a: {outcome: resolve, end: true}", 2, "Did you mean 'resolved'?"),
        ("variables:\n  x: boolen\nmodules: {a: {end: true}}", 2, "Did you mean 'boolean'?"),
        ("time_zone: Europe/Pariss\nmodules: {a: {end: true}}", 1, "Did you mean 'Europe/Paris'?"),
        (
            "modules:\n  a: {say: Hello, goodbye, end: true}",
            2,
            "quotes around text that holds a comma",
        ),
        ("modules:\n  a:\n    say: {{ name }}", 3, "Put quotes around"),
        ("modules:\n  a:\n    say: Note: this", 3, "not valid YAML"),
        ("modules:\n\ta: {end: true}", 2, "Indent with spaces"),
        ("modules:\n  a: {end: true}\n  a: {end: true}", 3, "already given on line 2"),
        ("modules:\n  a:\n    say: [Hi]", 3, "Expected text, but found a list"),
        ("rewards: {x: .nan}\nmodules: {a: {end: true}}", 1, "valid number"),
        ("rewards: {x: inf}\nmodules: {a: {end: true}}", 1, "finite"),
        ("format: 2\nmodules: {a: {end: true}}", 1, "Expected 1"),
        ("title: Shop", 1, "'modules' is missing"),
    ],
)
def test_an_error_gives_file_line_and_cause(text, line, words):
    (problem,) = problems(text)
    assert str(problem).startswith(f"flow.yaml:{line}: error: ")
    assert words in problem.message


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (b"", "empty"),
        (b"- a list", "Expected a mapping"),
        ("say: café".encode("latin-1"), "UTF-8"),
        (b"a: 1\n---\nb: 2", "more than one document"),
        (b"a: " + b"[" * 100_000, "nest"),
        (b"a: &a [*a]", "not defined"),
        (b"#" * 5_000_001, "larger than"),
        (
            b"a0: &a0 [x, x]\n"
            + b"".join(b"a%d: &a%d [*a%d, *a%d]\n" % (n, n, n - 1, n - 1) for n in range(1, 60)),
            "more than 300,000 values",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_refused(source, words):
    assert words in refusal(source).message


@given(
    st.integers(0, len(LIVEBOX)),
    st.integers(0, 30),
    st.binary(max_size=3)
    | st.sampled_from(
        [
            b"{",
            b"[",
            b": ",
            b"- ",
            b"null",
            b"{{ ",
            b"{% ",
            b"\n",
            b"&a ",
            b"*a",
            b"1",
            b"[]",
            b"{}",
        ]
    ),
)
def test_a_damaged_flow_loads_or_says_why(start, length, inserted):
    try:
        flow = load_flow(LIVEBOX[:start] + inserted + LIVEBOX[start + length :], "flow.yaml").flow
    except FlowError as error:
        assert all(problem.file == "flow.yaml" and problem.message for problem in error.problems)
    else:
        assert flow.start in flow.modules
