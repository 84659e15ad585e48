"""A running dashboard, and headless Chromium."""

import contextlib
import shutil

import pytest
from harness import PATIENCE
from harness.dashboard import Dashboard
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "there is no chromium; run scripts/packages test"
    with sync_playwright() as playwright:
        # No name resolves, so neither the page nor the browser itself can reach beyond loopback.
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program, args=[only_loopback])


@pytest.fixture
def dashboard(store):
    with contextlib.closing(Dashboard(store)) as running:
        yield running


@pytest.fixture
def page(browser, dashboard):
    """A blank tab. In every test, no script may fail, and no request may leave the origin or show the token."""
    with browser.new_context() as context:
        tab = context.new_page()
        tab.set_default_timeout(PATIENCE * 1000)
        requests, faults = [], []
        context.on("request", lambda request: requests.append(request.url.partition("#")[0]))
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield tab
    assert faults == []
    assert requests
    assert [url for url in requests if not url.startswith(dashboard.origin + "/") or dashboard.token in url] == []
