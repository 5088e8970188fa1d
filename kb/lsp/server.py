"""The table of the protocol's methods."""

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
from kb.lsp.session import Session, in_words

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
    session = Session(named_root)
    handlers: dict[str, Callable[..., object]] = {
        **{method: _about_a_note(answer) for method, answer in _REQUESTS.items()},
        types.TEXT_DOCUMENT_RENAME: _about_a_note(partial(_rename, session)),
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
    """Nothing is left to save, and the threads that wait on files need not be waited for."""
    os._exit(0 if session.is_shut_down else 1)


def _about_a_note(answer: Callable[[Document, Any], object]) -> Callable[[Session, Any], object]:
    def handle(session: Session, params: Any) -> object:
        document = session.document(params.text_document.uri)
        try:
            return document and answer(document, params)
        except KbError as error:
            raise JsonRpcException(
                in_words(error), types.LSPErrorCodes.RequestFailed.value
            ) from None

    return handle


def _opened(session: Session, params: types.DidOpenTextDocumentParams) -> None:
    session.edited(params.text_document.uri, params.text_document.text)


def _changed(session: Session, params: types.DidChangeTextDocumentParams) -> None:
    for change in params.content_changes[-1:]:
        session.edited(params.text_document.uri, change.text)


def _closed(session: Session, params: types.DidCloseTextDocumentParams) -> None:
    session.closed(params.text_document.uri)


def _workspace_symbols(session: Session, params: types.WorkspaceSymbolParams) -> object:
    return [s for view in session.views() for s in navigation.workspace_symbols(view, params.query)]


def _rename(session: Session, document: Document, params: types.RenameParams) -> object:
    plan = renaming.plan_rename(document, params.position, params.new_name)
    edit = workspace_edit(document, plan)
    session.tell(plan.notices)
    return edit


def _will_rename_files(session: Session, params: types.RenameFilesParams) -> object:
    """The editor moves the files whatever the answer, so a refusal is shown as a message."""
    for view in session.views():
        places = (
            (view.workspace.path(f.old_uri), view.workspace.path(f.new_uri)) for f in params.files
        )
        if moves := {old: new for old, new in places if old and new}:
            try:
                plan = move_files(view.vault, moves).plan
                edit = workspace_edit(view, plan, moved_already=moves)
                session.tell(plan.notices)
                return edit
            except KbError as error:
                session.complain(KbError(f"no link was updated: {error}", error.help))
    return None
