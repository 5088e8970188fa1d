"""A language server's delays: `python benchmarks/editing.py NOTE PLANTED kb|other COMMAND...`.

Run in a vault, it prints JSON. Of a server other than kb's, only its first diagnostics are timed.
"""

import asyncio
import json
import resource
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from timing import megabytes

TYPED = "\n\nThis follows from [[{name}]] and from [[kernel of the"


async def session(note: Path, planted: str, is_kb: bool, command: list[str]) -> dict[str, float]:
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue()
    uri, text, root = note.as_uri(), note.read_text("utf-8"), Path.cwd().as_uri()

    @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def receive(params: types.PublishDiagnosticsParams) -> None:
        if params.uri == uri and any(planted in found.message for found in params.diagnostics):
            published.put_nowait(params)

    started = time.perf_counter()
    await client.start_io(*command)
    folders = [types.WorkspaceFolder(root, "vault")]
    await client.initialize_async(
        types.InitializeParams(types.ClientCapabilities(), root_uri=root, workspace_folders=folders)
    )
    client.initialized(types.InitializedParams())
    item = types.TextDocumentItem(uri, "markdown", 0, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await asyncio.wait_for(published.get(), 300)
    result = {"first": time.perf_counter() - started}
    if is_kb:
        result |= await _type(client, published, note, text)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return result | {"megabytes": megabytes(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)}


def _fields(note: Path) -> list[str]:
    """A plain field, a name of the note, and a premise that makes it rest on itself."""
    return ["remark: typed in the frontmatter", "alias: another name", f"extends: {note.stem}"]


async def _type(
    client: LanguageClient, published: asyncio.Queue, note: Path, text: str
) -> dict[str, float]:
    """A sentence and then some fields, a key at a time. Gives each delay's 95th percentile."""
    id, sentence = types.TextDocumentIdentifier(note.as_uri()), TYPED.format(name=note.stem)
    texts = [text + sentence[:end] for end in range(3, len(sentence) + 1)]
    in_prose = len(texts)
    for field in _fields(note):
        before = texts[-1]
        texts += [before.replace("\n", f"\n{field[:end]}\n", 1) for end in range(1, len(field) + 1)]
    delays, first_link = defaultdict(list), sentence.index("[[") - 2

    async def timed(name: str, answer: asyncio.Future) -> object:
        started = time.perf_counter()
        found = await answer
        delays[name].append(time.perf_counter() - started)
        return found

    for version, now in enumerate(texts, 1):
        document = types.VersionedTextDocumentIdentifier(version, id.uri)
        change = types.TextDocumentContentChangeWholeDocument(now)
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        await timed("edit" if version <= in_prose else "field", published.get())
        *above, last = now.split("\n")
        if "[[" in last:
            end, link = (types.Position(len(above), at) for at in (len(last), first_link + 2))
            ask = client.text_document_completion_async(types.CompletionParams(id, end))
            await timed("completion", ask)
            card = await timed(
                "hover", client.text_document_hover_async(types.HoverParams(id, link))
            )
            assert card or "]]" not in last
    return {name: statistics.quantiles(found, n=20)[-1] for name, found in delays.items()}


if __name__ == "__main__":
    path, planted, whose, *command = sys.argv[1:]
    print(json.dumps(asyncio.run(session(Path(path).absolute(), planted, whose == "kb", command))))
