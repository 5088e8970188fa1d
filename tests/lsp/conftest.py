import pytest
from lsp_editor import Editor


@pytest.fixture
def start():
    editors = []

    def start(folder, **options):
        editors.append(Editor(folder, **options))
        return editors[-1]

    yield start
    for editor in editors:
        editor.quit()
