import os

import pytest
from playwright.sync_api import expect, sync_playwright

from sitemill.fetcher.browser.launch import system_chrome
from sitemill.fetcher.rendering import RenderingDriver
from tests.support.gateway import TOKEN, LoneGateway


@pytest.fixture(scope="module")
def chromium():
    """Not of the session: while Playwright runs, no other event loop can start in this thread."""
    if lack := RenderingDriver(None, 1).lack():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(lack)
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=system_chrome())


@pytest.fixture
def tab(chromium):
    """Fails its test on a script's error, a breach of the content security policy, or an alert."""
    faults = []
    with chromium.new_context() as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
    assert faults == []


@pytest.fixture
def gateway(tmp_path):
    with LoneGateway.in_folder(tmp_path) as running:
        yield running


@pytest.fixture
def visit(tab, gateway):
    """Signs in at an address of a gateway that has no services behind it."""

    def sign_in(address=""):
        tab.goto(f"http://127.0.0.1:{gateway.port}/{address}")
        tab.get_by_label("Token").fill(TOKEN)
        tab.keyboard.press("Enter")
        tab.locator("#view h1").wait_for()

    return sign_in
