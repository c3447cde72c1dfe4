"""A manager's way through the pages, in a real browser."""

import re
from random import Random

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.server import Installation
from tests.services import wait_for
from tests.system.test_servers import client

FLOW = """
name: shop
start: order
rewards: {resolved: 10, hangup: -10}
learning: {holdout: 0.2}
variables: {plan: {type: choice, choices: [basic, pro]}, sure: boolean}
intents: {hours: [when are you open]}
modules:
  order:
    ask: State your decision.
    into: sure
    intents: {hours: done}
    next: done
    aim: find_out
    alternatives: {blunt: {}, kind: {ask: "Would you like to order?"}}
  done: {say: Thank you., outcome: resolved, end: true}
"""
SCRIPT = "<script>alert(1)</script>"
PAGES = ["", "flow/", "points/", "points/?point=order", "calls/", "calls/?call=0", "health/"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    installation, random = Installation(tmp_path_factory.mktemp("shop")), Random(0)
    (installation.folder / "shop.yaml").write_text(FLOW)
    installation.run("publish", str(installation.folder / "shop.yaml"))
    with installation.serving() as server:
        app = client(installation, server, "shop")
        for call in range(200):
            reply = app.post("calls", id=call, context={"plan": random.choice(["basic", "pro"])})
            app.post(f"calls/{call}/turns", turn=1, text=SCRIPT)
            if random.random() < (0.95 if reply["say"].startswith("Would") else 0.05):
                app.post(f"calls/{call}/turns", turn=2, text="yes")
            app.post(f"calls/{call}/end")
        installation.run("ring", "shop", "--calls=20")
        wait_for(lambda: app.tables("overview")["findings"], 120)
        sandbox = client(installation, server, "shop", "--test")
        wait_for(lambda: sandbox.tables("turn-taking")["strategies"], 120)
        yield installation, f"{server.url}/apps/shop/"


def press(page, link):
    """Reaches it with the Tab key alone."""
    expect(link).to_be_visible()
    for _ in range(100):
        page.keyboard.press("Tab")
        if link.evaluate("element => element === document.activeElement"):
            with page.expect_navigation():
                return page.keyboard.press("Enter")
    raise AssertionError("The keyboard cannot reach it.")


def test_a_manager_goes_from_a_finding_to_its_point_to_one_call_by_keyboard(page, site):
    installation, address = site
    page.on("dialog", lambda _: pytest.fail("A caller's words ran as a script."))
    page.goto(installation.run("link"))
    page.goto(f"{address}?period=7")
    press(page, page.get_by_role("link", name=re.compile("'kind' earns .* more calls in 100")))
    expect(page.get_by_text("kind is better")).to_be_visible()
    press(page, page.get_by_role("link", name="Calls that met kind"))
    assert "period=7" in page.url
    press(page, page.locator("#results a[href*='call=']").first)
    expect(page.locator("#results")).to_contain_text("Would you like to order?")
    expect(page.locator("#results")).to_contain_text(SCRIPT)


def test_a_manager_filters_pins_and_saves_a_table(page, site):
    installation, address = site
    page.goto(installation.run("link"))
    page.goto(f"{address}points/?point=order")
    page.get_by_role("combobox", name="Context").select_option("plan = pro")
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url(re.compile("context=plan"))
    page.get_by_role("button", name="Pin kind").click()
    page.get_by_role("button", name="Unpin kind").click()
    expect(page.get_by_role("button", name="Pin kind", exact=True)).to_be_visible()
    with page.expect_download() as saving:
        page.get_by_role("link", name="By context as CSV").click()
    rows = saving.value.path().read_text("utf-8-sig").splitlines()
    assert {row.split(",")[0] for row in rows} == {"context", "plan = pro"}


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_pages_fit_the_screen_and_have_no_serious_accessibility_fault(page, site, scheme, width):
    installation, address = site
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(installation.run("link"))
    for path in [*PAGES, "turn-taking/?calls=sandbox"]:
        assert page.goto(address + path).ok
        page.wait_for_function(f"document.documentElement.scrollWidth <= {width}")
        faults += [
            (path, found["id"], found["nodes"][0]["html"][:200])
            for found in Axe().run(page).response["violations"]
            if found["impact"] in ("serious", "critical")
        ]
    assert not faults
