import json
import re
from html import unescape
from itertools import combinations

import plotly.graph_objects as go
from hypothesis import given, settings
from hypothesis import strategies as st

from accounts.sign_in import create_link_token
from monitoring.sections.flow.layering import Arrow, Box
from monitoring.sections.flow.layout import lay_out

SHOP = """
variables: {sure: boolean}
defaults: {keys: {0: agent}}
modules:
  a: {ask: Which?, keys: {1: left, 2: right, 3: a, 4: unused}}
  left: {say: Left, next: check, alternatives: {plain: {}, warm: {say: Lovely}}}
  right: {run: [note], next: check}
  note: {say: Noted}
  unused: {say: Nobody comes here, next: check}
  check: {ask: Sure?, into: sure, answers: {yes: done, no: a}}
  done: {say: Bye, outcome: resolved, end: true}
  agent: {transfer: desk}
"""
ENDINGS = ("resolved", "transferred", "failed", "hangup", "other")


def ring(app, *turns, hangs_up=False):
    call = app.post("calls")["id"]
    for turn, said in enumerate(turns, 1):
        heard = {"digits" if said.isdigit() else "text": said} if said else {"silence": True}
        app.post(f"calls/{call}/turns", turn=turn, **heard)
    if hangs_up:
        app.post(f"calls/{call}/end")


def busy_shop(server, **options):
    app = server.hosted(SHOP, **options)
    ring(app, "1", "yes")
    ring(app, "2", "yes")
    ring(app, "3", "1", "no", "2", "yes")
    ring(app, "1", "purple", "", hangs_up=True)
    ring(app, "0")
    ring(app, "2")
    app.count()
    return app


def sheet(server, app, **query):
    server.http.get(f"/sign-in/{create_link_token()}")
    return server.http.get(f"/apps/{app.name}/flow/", params={"part": "sheet", **query}).json()


def edges(tables):
    return {(row["from"], row["to"]): (row["route"], row["taken"]) for row in tables["edges"]}


def places(html):
    return re.findall(r'data-module="[^"]+" x="\d+" y="\d+"', html)


def assert_counts_add_up(tables):
    for row in tables["modules"]:
        arrived, left = (
            sum(edge["taken"] for edge in tables["edges"] if edge[end] == row["module"])
            for end in ("to", "from")
        )
        stayed = sum(row[how] for how in ENDINGS) + row["in_progress"]
        assert arrived == row["visits"] == left + stayed


def test_a_flow_that_branches_loops_and_rejoins_gives_exactly_the_expected_figures(server):
    app = busy_shop(server)
    tables = app.tables("flow")
    assert edges(tables) == {
        ("(start)", "a"): ("designed", 6),
        ("a", "a"): ("designed", 1),
        ("a", "left"): ("designed", 3),
        ("a", "right"): ("designed", 3),
        ("a", "unused"): ("designed", 0),
        ("a", "agent"): ("flow-wide", 1),
        ("left", "check"): ("designed", 3),
        ("right", "note"): ("designed", 3),
        ("note", "check"): ("designed", 3),
        ("unused", "check"): ("designed", 0),
        ("check", "a"): ("designed", 1),
        ("check", "done"): ("designed", 3),
    }
    check = next(row for row in tables["modules"] if row["module"] == "check")
    assert [check[key] for key in ("hangup", "in_progress", "rejections", "timeouts")] == [1] * 4
    assert_counts_add_up(tables)

    page = sheet(server, app)
    assert set(re.findall(r'class="edge [^>]*from="(\w*)" data-to="(\w+)"', page["html"])) == {
        (source.replace("(start)", ""), target) for source, target in edges(tables)
    }
    assert set(re.findall(r'href="/apps/shop/([^"]+)"', unescape(page["html"]))) >= {
        "calls/?calls=live&module=check",
        "calls/?calls=live&module=check&ending=hangup",
        "calls/?calls=live&from_module=note&to_module=check",
        "points/?calls=live&point=left",
    }
    paths = go.Figure(page["figures"]["paths"]).data[0]
    assert (paths.node.label[0], paths.link.source[0], paths.link.value[0]) == ("Start", 0, 5)


def test_what_a_new_version_removes_is_still_counted_and_the_old_report_is_unchanged(server):
    app = busy_shop(server)
    before = app.tables("flow", version=1)
    server.hosted(re.sub(r"  (right|note):.*\n|2: right, ", "", SHOP))
    ring(app, "1", "yes")
    app.count()
    assert app.tables("flow", version=1) == before
    both = app.tables("flow")
    assert edges(both)["a", "right"] == ("removed", 3)
    assert {row["module"] for row in both["modules"] if row["kind"] == "removed"} == {
        "right",
        "note",
    }
    assert_counts_add_up(both)
    assert ("a", "right") not in edges(app.tables("flow", version=2))
    assert "Removed: not in version 2" in sheet(server, app)["html"]


def test_test_calls_stay_off_the_live_page_which_still_shows_the_design(server):
    sandbox, live = busy_shop(server, sandbox=True), server.app("shop")
    live.count()
    assert {row["visits"] for row in live.tables("flow")["modules"]} == {0}
    empty, busy = (sheet(server, sandbox, calls=side)["html"] for side in ("live", "sandbox"))
    assert "No live calls under these filters" in empty
    assert "Nobody comes here" in empty
    assert len(places(empty)) == 8
    assert places(empty) == places(busy), "Traffic must not move the modules."


def test_the_way_out_of_a_failed_template_is_not_taken_for_a_removed_edge(server):
    app = server.hosted("""
        defaults: {on_fail: sorry}
        modules:
          a: {say: "{{ 1 | divided_by: 0 }}", end: true}
          sorry: {say: Sorry, end: true}
    """)
    ring(app)
    app.count()
    assert edges(app.tables("flow"))["a", "sorry"] == ("flow-wide", 1)


def test_an_external_apps_graph_is_observed_and_its_names_stay_text(server):
    app, tag = server.external(), "<b>x</b>"
    assert "No decisions yet" in sheet(server, app)["html"]
    for call, points in enumerate([("=cmd()", tag), ("=cmd()",)]):
        for point in points:
            app.decide(call, ["<b>y</b>", "z"], point)
        app.post(f"calls/{call}/end")
    app.count()
    assert edges(app.tables("flow")) == {
        ("(start)", "=cmd()"): ("observed", 2),
        ("=cmd()", tag): ("observed", 1),
    }
    page = sheet(server, app)
    assert not re.search("<b>[xy]", json.dumps(page))
    assert "&lt;b&gt;y" in page["html"]
    assert "&lt;b&gt;x&lt;/b&gt;" in page["figures"]["paths"]["data"][0]["node"]["label"]
    assert "\n'=cmd()," in server.http.get("/apps/bot/flow/?csv=modules").text


def test_markup_in_a_prompt_stays_text(server):
    app = server.hosted("""modules: {a: {say: '"><script>x()</script>', end: true}}""")
    html = sheet(server, app)["html"]
    assert "<script>" not in html
    assert "&quot;&gt;&lt;script&gt;" in html


def test_a_large_flow_shows_its_busiest_modules_and_folds_rare_paths(server):
    keys = ", ".join(f"{n}: m{n}" for n in range(100, 200))
    modules = "".join(f"\n  m{n}: {{ask: Well?, keys: {{1: a}}}}" for n in range(100, 200))
    app = server.hosted(f"modules:\n  a: {{ask: Which?, keys: {{{keys}}}}}{modules}")
    for n in range(190, 198):
        ring(app, str(n), hangs_up=True)
    app.count()
    page = sheet(server, app)
    assert "Showing the 60 busiest of 101 modules" in page["html"]
    assert 'data-module="m197"' in page["html"]
    assert len(app.tables("flow")["modules"]) == 101
    paths = go.Figure(page["figures"]["paths"]).data[0]
    other = paths.node.label.index("Other modules")
    assert paths.link.value[paths.link.target.index(other)] == 2


@st.composite
def graphs(draw):
    heights = draw(st.lists(st.integers(32, 220), min_size=1, max_size=12))
    names = st.sampled_from([str(n) for n in range(len(heights))])
    arrows = st.builds(Arrow, names, names, st.integers(40, 140), st.integers(1, 99), st.booleans())
    boxes = tuple(Box(str(n), 236, height) for n, height in enumerate(heights))
    return boxes, tuple(draw(st.lists(arrows, max_size=30, unique_by=lambda arrow: arrow[:2])))


@settings(max_examples=40)
@given(graphs())
def test_nothing_overlaps_and_every_edge_runs_from_its_source_to_its_target(graph):
    boxes, arrows = graph
    layout = lay_out(boxes, arrows)
    frames = [*(layout.boxes[box.name] for box in boxes), *(line.label for line in layout.lines)]
    for a, b in combinations(frames, 2):
        is_beside = a.x + a.width <= b.x or b.x + b.width <= a.x
        assert is_beside or a.y + a.height <= b.y or b.y + b.height <= a.y
    for x, y, width, height in frames:
        assert 0 <= x <= layout.width - width
        assert 0 <= y <= layout.height - height
    for arrow, line in zip(arrows, layout.lines, strict=True):
        start = map(int, re.match(r"M(\d+) (\d+)", line.path).groups())
        for name, (x, y) in ((arrow.source, start), (arrow.target, line.tip)):
            box = layout.boxes[name]
            assert box.x < x < box.x + box.width
            assert y in (box.y, box.y + box.height)
