"""The language server's entry point, and the handler of each method of the protocol."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from kb.api.move import move_files
from kb.errors import KbError
from kb.lsp import actions, annotations, completion, navigation, renaming
from kb.lsp.document import Document
from kb.lsp.edits import workspace_edit
from kb.lsp.session import Session, error_text

# Requests about one note: what answers each, given the note and the parameters.
_REQUESTS: dict[str, Callable[[Document, Any], object]] = {
    types.TEXT_DOCUMENT_COMPLETION: lambda d, p: completion.complete(d, p.position),
    types.TEXT_DOCUMENT_HOVER: lambda d, p: annotations.hover(d, p.position),
    types.TEXT_DOCUMENT_INLAY_HINT: lambda d, p: annotations.inlay_hints(d, p.range),
    types.TEXT_DOCUMENT_CODE_LENS: lambda d, _: annotations.code_lenses(d),
    types.TEXT_DOCUMENT_DEFINITION: lambda d, p: navigation.definition(d, p.position),
    types.TEXT_DOCUMENT_REFERENCES: lambda d, p: navigation.references(
        d, p.position, p.context.include_declaration
    ),
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: lambda d, _: navigation.document_symbols(d),
    types.TEXT_DOCUMENT_PREPARE_RENAME: lambda d, p: renaming.prepare_rename(d, p.position),
    types.TEXT_DOCUMENT_CODE_ACTION: lambda d, p: actions.code_actions(
        d, p.range, list(p.context.only or ())
    ),
}
_ANY_FILE = types.FileOperationFilter(types.FileOperationPattern("**/*"), scheme="file")
_OPTIONS = {
    types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(completion.TRIGGERS),
    types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions(
        [types.CodeActionKind.QuickFix, actions.FIX_ALL]
    ),
    types.WORKSPACE_WILL_RENAME_FILES: types.FileOperationRegistrationOptions([_ANY_FILE]),
}


def serve(named_root: Path | None) -> None:
    """Run the server on standard input and output, and exit when the editor is done."""
    session = Session(named_root)
    handlers: dict[str, Callable[..., object]] = {
        **{method: _note_handler(answer) for method, answer in _REQUESTS.items()},
        types.TEXT_DOCUMENT_RENAME: _note_handler(partial(_rename, session)),
        types.TEXT_DOCUMENT_DID_OPEN: _opened,
        types.TEXT_DOCUMENT_DID_CHANGE: _changed,
        types.TEXT_DOCUMENT_DID_CLOSE: _closed,
        types.SHUTDOWN: _shut_down,
        types.EXIT: _exit,
        types.WORKSPACE_SYMBOL: _workspace_symbols,
        types.WORKSPACE_WILL_RENAME_FILES: _will_rename_files,
    }
    for method, handler in handlers.items():
        session.feature(method, _OPTIONS.get(method))(handler)
    session.start_io()
    _exit(session)


def _shut_down(session: Session, _: None) -> None:
    session.is_shut_down = True


def _exit(session: Session, _: None = None) -> NoReturn:
    """End the process at once: nothing is left to save, and the file watchers need no waiting."""
    os._exit(0 if session.is_shut_down else 1)


def _note_handler(answer: Callable[[Document, Any], object]) -> Callable[[Session, Any], object]:
    """Return a handler that calls `answer` with the request's note, and reports a KbError."""

    def handle(session: Session, params: Any) -> object:
        document = session.document(params.text_document.uri)
        try:
            return document and answer(document, params)
        except KbError as error:
            raise JsonRpcException(
                error_text(error), types.LSPErrorCodes.RequestFailed.value
            ) from None

    return handle


def _opened(session: Session, params: types.DidOpenTextDocumentParams) -> None:
    session.edited(params.text_document.uri, params.text_document.text)


def _changed(session: Session, params: types.DidChangeTextDocumentParams) -> None:
    if params.content_changes:  # each holds the whole text, so only the last counts
        session.edited(params.text_document.uri, params.content_changes[-1].text)


def _closed(session: Session, params: types.DidCloseTextDocumentParams) -> None:
    session.closed(params.text_document.uri)


def _workspace_symbols(session: Session, params: types.WorkspaceSymbolParams) -> object:
    return [s for view in session.views() for s in navigation.workspace_symbols(view, params.query)]


def _rename(session: Session, document: Document, params: types.RenameParams) -> object:
    plan = renaming.plan_rename(document, params.position, params.new_name)
    edit = workspace_edit(document, plan)
    session.show_notices(plan.notices)
    return edit


def _will_rename_files(session: Session, params: types.RenameFilesParams) -> object:
    """Return the edits that keep links right when the editor moves files.

    The editor moves the files whatever the answer, so a refusal is shown as a message.
    """
    for view in session.views():
        places = (
            (view.workspace.path(f.old_uri), view.workspace.path(f.new_uri)) for f in params.files
        )
        if moves := {old: new for old, new in places if old and new}:
            try:
                plan = move_files(view.vault, moves).plan
                edit = workspace_edit(view, plan, moved_already=moves)
                session.show_notices(plan.notices)
                return edit
            except KbError as error:
                session.show_error(KbError(f"no link was updated: {error}", error.help))
    return None
