import re

from playwright.sync_api import expect

from benchmarks.server import Installation
from tests.system.test_servers import client

MARKUP = "<img src=x onerror=alert(1)>"


def test_someone_signs_in_watches_the_demo_and_talks_to_it(page, tmp_path):
    faults, addresses = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: addresses.append(request.url))
    with Installation(tmp_path).serving("demo") as server:
        page.goto(server.url)
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        page.goto(re.search(r"http\S+/sign-in/\S+", server.banner)[0])
        page.get_by_role("link", name="livebox").click()
        page.wait_for_url("**/livebox/")
        page.get_by_role("link", name="Sandbox").click()
        expect(page.get_by_text("Simulated and test calls")).to_be_visible()

        page.get_by_role("button", name="Start a call").click()
        transcript = page.get_by_role("log")
        expect(transcript).to_contain_text("Welcome to the Livebox")
        # A chat that is left open must not hold up the simulated calls behind it.
        expect(page.locator(".js-plotly-plot")).not_to_have_count(0, timeout=90_000)
        expect(page.get_by_role("rowheader", name="Completion")).to_be_visible()
        for text, reply in ((MARKUP, "Sorry"), ("get me a human", "Transferred to support")):
            page.get_by_label("What you say").fill(text)
            page.keyboard.press("Enter")
            expect(transcript).to_contain_text(reply)
        expect(transcript).to_contain_text(MARKUP)

        page.set_viewport_size({"width": 360, "height": 700})
        page.wait_for_function("document.documentElement.scrollWidth <= 360")
        page.get_by_role("link", name="Live", exact=True).click()
        expect(page.get_by_text("No live calls yet")).to_be_visible()
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert not faults
    assert all(address.startswith(server.url) for address in addresses)


def test_an_apps_own_names_stay_text(page, tmp_path):
    installation = Installation(tmp_path)
    with installation.serving() as server:
        app = client(installation, server, "bot")
        for call in range(60):
            app.decide(call, [MARKUP, "<a href='/'>b</a>"], point=MARKUP)
            app.post(f"calls/{call}/rewards", key="r", value=call % 2)
            app.post(f"calls/{call}/end")
        page.goto(installation.run("link"))
        page.get_by_role("link", name="Design points").first.click()
        expect(page.get_by_role("rowheader", name=MARKUP)).to_be_visible()
        chart = page.locator("[data-figure=point-0].js-plotly-plot")
        chart.hover(position={"x": 50, "y": 40}, timeout=60_000)
        expect(page.locator(".hoverlayer").last).to_contain_text("<a href='/'>b</a>")
        expect(page.locator("#results img, #results a[href='/']")).to_have_count(0)
