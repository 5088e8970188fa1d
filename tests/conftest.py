import shutil

import pytest
from hypothesis import settings
from support import PROJECT, Folder, is_skipped

settings.register_profile("kb", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("kb")


@pytest.fixture(autouse=True)
def own_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("KB_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("KB_DEBUG", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / "gitconfig").write_text("[user]\nname = test\nemail = test@example.org\n")
    monkeypatch.delenv("KB_VAULT", raising=False)


@pytest.fixture
def vault(tmp_path):
    return Folder(tmp_path.resolve() / "vault")


@pytest.fixture
def example(tmp_path):
    return Folder(shutil.copytree(PROJECT / "vault", tmp_path.resolve() / "example"))


@pytest.fixture(scope="module")
def browser():
    if is_skipped(chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium, which .ci/run installs")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium or "chromium")
