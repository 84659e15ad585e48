"""check_update, against a feed on loopback."""

import functools
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def feed(store, tmp_path):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        store.configure(update_feed_url=f"http://127.0.0.1:{server.server_port}/feed.json")
        yield tmp_path / "feed.json"
        server.shutdown()


def test_without_a_feed_it_is_disabled_and_installs_nothing(shim):
    result = shim.call("check_update", refresh=True, apply=True)
    assert (result["enabled"], result["state"], result["apply_result"]["applied"]) == (False, "disabled", False)


def test_the_verdict_is_kept_until_a_refresh_replaces_it(store, feed):
    shim = store.shim()
    unknown = shim.call("check_update")
    assert (unknown["state"], "404" in unknown["reason"]) == ("unknown", True)
    feed.write_text(json.dumps({"version": unknown["running"]}))
    assert shim.call("check_update")["state"] == "ok"
    feed.write_text(json.dumps({"version": "99.0.0"}))
    assert shim.call("check_update")["state"] == "ok"
    assert shim.call("check_update", refresh=True)["available"] == "99.0.0"
    feed.write_text("<html>")
    kept = shim.call("check_update", refresh=True)
    assert (kept["state"], kept["refreshed"]) == ("newer", False)
    feed.write_text(json.dumps({"version": "99.0.0", "yanked": [unknown["running"]]}))
    assert shim.call("check_update", refresh=True)["state"] == "yanked"
