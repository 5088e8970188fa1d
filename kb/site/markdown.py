"""markdown-it-py, set up to render a note. What depends on the vault is left to a `Context`."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Protocol

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markupsafe import escape
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from kb.parse.masks import ADMONITION, MARKDOWN_IN_HTML
from kb.site.code import highlighted
from kb.site.fragments import Fragments, with_other_tags_as_text

_CALLOUT = re.compile(r"\[!([\w-]+)(?:\|[^\]]*)?\]([+-]?)[ \t]*(.*)\n?")
_ADMONITION = re.compile(rf"(?P<indent>[ \t]*){ADMONITION}")
_MARKDOWN_IN_HTML = re.compile(MARKDOWN_IN_HTML)
_NAME_AND_TITLE = re.compile(r'([\w-]*)([^"]*)(?:"(.*)")?(.*)')
_TASK = re.compile(r"\[([ xX/-])\](?= |$)")
_HIGHLIGHT = re.compile(r"(?<![\w=])==([^\s=](?:[^=]*[^\s=])?)==(?![\w=])")
_CALLOUT_TONES = {
    "good": "tip hint success check done",
    "caution": "warning caution attention question help faq important",
    "bad": "danger error failure fail missing bug",
}


class Context(Protocol):
    """The callbacks that render whatever depends on the vault."""

    fragments: Fragments

    def link(self, destination: str, title: str) -> tuple[str, str]:
        """Return the tags to put around a link's label."""

    def image(self, destination: str, label: str, *, in_link: bool) -> str: ...

    def fence(self, info: str, code: str) -> str: ...


def render(markdown: str, context: Context, *, footnote_prefix: str | None = None) -> str:
    """Return unsanitised HTML, with tokens for the pieces in `context.fragments`."""
    parser = _parser(with_autolinks="://" in markdown or "www." in markdown)
    return str(parser.render(markdown, {"kb": context, "closers": [], "docId": footnote_prefix}))


class _Parser(MarkdownIt):
    """A parser that passes each link destination to `Context` as written, to be judged there."""

    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url

    def validateLink(self, url: str) -> bool:  # noqa: N802
        return True


@cache
def _parser(*, with_autolinks: bool) -> MarkdownIt:
    parser = (
        _Parser("commonmark", {"maxNesting": 120})
        .enable(["table", "strikethrough"])
        .use(footnote_plugin)
    )
    parser.block.ruler.before("fence", "admonition", _admonition, {"alt": ["paragraph"]})
    parser.block.ruler.before("html_block", "markdown_in_html", _markdown_in_html)
    if with_autolinks:  # looking for bare URLs slows every word
        parser.use(gfm_autolink_plugin)
    parser.core.ruler.before("inline", "callouts_and_tasks", _mark_callouts_and_tasks)
    parser.core.ruler.before("footnote_tail", "uncited_footnotes", _keep_uncited_footnotes)
    for name, piece in _PIECES.items():
        parser.add_render_rule(name, _as_rule(piece))
    for name, rule in (
        ("code_inline", _inline_code),
        ("html_inline", _html),
        ("html_block", _html),
        ("text", _text),
    ):
        parser.add_render_rule(name, rule)
    return parser


def _as_rule(piece: Callable[[Token, Context, list[str]], str]) -> Callable[..., str]:
    """Wrap a function as a render rule whose HTML becomes a token, which skips the sanitiser."""

    def rule(_: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
        context: Context = env["kb"]
        return context.fragments.token(piece(tokens[index], context, env["closers"]))

    return rule


def _inline_code(_: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    return f"<code>{escape(env['kb'].fragments.as_source(tokens[index].content))}</code>"


def _html(_: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    return with_other_tags_as_text(tokens[index].content)


def _text(_: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """Render plain text, with `==highlights==` marked."""
    html = escapeHtml(tokens[index].content)
    return _HIGHLIGHT.sub(r"<mark>\1</mark>", html) if "==" in html else html


def _link_open(token: Token, context: Context, closers: list[str]) -> str:
    destination, title = (
        context.fragments.as_source(str(token.attrs.get(n, ""))) for n in ("href", "title")
    )
    opening, closing = context.link(destination, title)
    closers.append(closing)
    return opening


def _image(token: Token, context: Context, closers: list[str]) -> str:
    source = context.fragments.as_source
    return context.image(
        source(str(token.attrs["src"])), source(token.content), in_link="</a>" in closers
    )


def _callout_open(token: Token, context: Context, closers: list[str]) -> str:
    """Return a callout's opening tags, and push its closing tags onto `closers`."""
    name, fold = token.meta["name"], token.meta["fold"]
    tone = next((tone for tone, names in _CALLOUT_TONES.items() if name in names.split()), "quiet")
    if fold:
        closers += ["</details>", "</summary>"]
        opened = " open" if fold == "+" else ""
        return f'<details class="callout {tone}"{opened}><summary>'
    closers += ["</aside>", "</p>"]
    return f'<aside class="callout {tone}"><p class="callout-title">'


_PIECES: dict[str, Callable[[Token, Context, list[str]], str]] = {
    "link_open": _link_open,
    "callout_open": _callout_open,
    **dict.fromkeys(("link_close", "callout_close"), lambda _, __, closers: closers.pop()),
    "image": _image,
    "fence": lambda token, context, _: context.fence(
        token.info, context.fragments.as_source(token.content)
    ),
    "code_block": lambda token, context, _: highlighted(
        context.fragments.as_source(token.content), ""
    ),
}


def _admonition(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Parse an admonition or a tab of MkDocs as a callout."""
    match = _ADMONITION.match(state.src, state.bMarks[first])
    if not match or state.is_code_block(first):
        return False
    if silent:
        return True
    indent, last = state.sCount[first] + 4, first + 1
    while last < end and (state.isEmpty(last) or state.sCount[last] >= indent):
        last += 1
    words = _NAME_AND_TITLE.match(match["words"])
    assert words
    title = f"{words[3]}{words[4]}" if words[3] else f"{words[1].capitalize()}{words[2]}"
    fold = {"???": "-", "???+": "+"}.get(match["marker"], "")
    state.push("callout_open", "", 1).meta = {"name": words[1].lower(), "fold": fold}
    heading = state.push("inline", "", 0)
    heading.content, heading.children = title.strip(), []
    state.push("callout_close", "", 0)
    outer, state.blkIndent = state.blkIndent, indent
    state.md.block.tokenize(state, first + 1, last)
    state.blkIndent, state.line = outer, max(state.line, last)
    state.push("callout_close", "", -1)
    return True


def _markdown_in_html(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Parse only the opening tag of a `<figure markdown>` as HTML, so the rest is Markdown."""
    tag = _MARKDOWN_IN_HTML.match(state.src, state.bMarks[first] + state.tShift[first])
    if tag:
        state.push("html_block", "", 0).content = tag[0]
        state.line = first + 1
    return bool(tag)


def _mark_callouts_and_tasks(state: StateCore) -> None:
    """Turn each `> [!note]` quote into a callout, and each `[ ]` in a list into a checkbox."""
    tokens, are_callouts = list[Token](), list[object]()
    for index, token in enumerate(state.tokens):
        tokens.append(token)
        if token.type == "blockquote_close" and are_callouts.pop():
            token.type = "callout_close"
        if token.type not in ("blockquote_open", "list_item_open"):
            continue
        following = state.tokens[index + 1 : index + 3]
        text = following[1].content if following[0].type == "paragraph_open" else ""
        if token.type == "blockquote_open":
            are_callouts.append(callout := _CALLOUT.match(text))
            if callout:
                token.type = "callout_open"
                token.meta = {"name": callout[1].lower(), "fold": callout[2]}
                title = Token(
                    "inline", "", 0, content=callout[3] or callout[1].capitalize(), children=[]
                )
                tokens += [title, Token("callout_close", "", 0)]
                following[1].content = text[callout.end() :]
        elif task := _TASK.match(text):
            checked = " checked" if task[1] in "xX" else ""
            box = f'<input type="checkbox" disabled{checked}>'
            following[1].content = state.env["kb"].fragments.token(box) + text[task.end() :]
    state.tokens[:] = tokens


def _keep_uncited_footnotes(state: StateCore) -> None:
    """List the footnotes that nothing cites, whose text the plugin would drop."""
    footnotes = state.env.get("footnotes", {})
    for label, number in footnotes.get("refs", {}).items():
        if number < 0:
            listed = footnotes.setdefault("list", {})
            listed[len(listed)] = {"label": label[1:], "count": 0}
