import pytest
from support import Folder

from kb.site.build import Build


@pytest.fixture
def build(tmp_path):
    def build(vault, name="site"):
        list(Build(vault.open(), tmp_path / name).run())
        return Folder(tmp_path / name)

    return build


@pytest.fixture
def visit(browser):
    """Opens a page from its file. No page may ask anyone for anything, or fail."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(10_000)

    def visit(site, path, **size):
        page = context.new_page()
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append("a script ran"), dialog.dismiss()))
        page.set_viewport_size({"width": 1280, "height": 900} | size)
        page.goto((site.root / path).as_uri())
        return page

    yield visit
    context.close()
    assert faults == []
