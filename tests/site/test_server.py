"""`kb serve`, as a real process."""

import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from lsp_editor import eventually
from playwright.sync_api import expect
from support import KB, note


@pytest.fixture
def served(vault):
    vault.write(
        {"a.md": "First ![[p.svg]]", "p.svg": "<svg/>", "q.txt": "", "d.md": note(draft="true")}
    )
    with subprocess.Popen(
        [*KB, "serve", "--port", "0"], cwd=vault.root, stdout=subprocess.PIPE, text=True
    ) as server:
        yield server.stdout.readline().strip()
        server.terminate()


def get(address, path, **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=10)
    connection.request("GET", path, headers=headers)
    return connection.getresponse()


def test_it_serves_the_site_and_nothing_else(served, vault):
    before = vault.snapshot()
    assert served.startswith("http://127.0.0.1:")
    assert b"First" in get(served, "/notes/a.html").read()
    assert get(served, "/files/p.svg").headers["Content-Security-Policy"] == "sandbox"
    assert (
        get(served, "/assets/words-0.js").headers["Cross-Origin-Resource-Policy"] == "same-origin"
    )
    for path in (
        "/notes/d.html",
        "/files/q.txt",
        "/files/d.md",
        "/a.md",
        "/files/../q.txt",
        "/%2e%2e/vault/a.md",
        "/%00",
    ):
        assert path == path
        assert get(served, path).status == 404
    for host, status in ("localhost:1", 200), ("example.org", 403), ("localhost.example.org", 403):
        assert get(served, "/", Host=host).status == status
    assert vault.snapshot() == before


def test_nothing_is_served_while_the_configuration_is_broken(served, vault):
    vault.write({"kb.toml": "exclude = "})
    eventually(lambda: get(served, "/notes/a.html").status, 503)
    vault.write({"kb.toml": 'exclude = ["a.md"]'})
    eventually(lambda: get(served, "/notes/a.html").status, 404)


def test_a_page_reloads_on_save(served, vault, browser):
    page = browser.new_page()
    page.goto(f"{served}notes/a.html")
    expect(page.locator(".prose")).to_contain_text("First")
    vault.write({"a.md": "Second"})
    expect(page.locator(".prose")).to_contain_text("Second", timeout=15_000)
    page.close()
