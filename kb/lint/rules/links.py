"""Rules on links and bare codes."""

import re
from collections.abc import Iterator

from kb.lint import needs
from kb.lint.findings import Finding, Severity
from kb.lint.link_fixes import fix_for_moved, path_fix, place_of
from kb.lint.rule import rule
from kb.parse.destinations import ATTACHMENT
from kb.parse.records import FaultKind, Link, LinkStyle, Span
from kb.spelling import did_you_mean, nearest
from kb.vault import Note, Vault
from kb.vault.anchors import anchors_of
from kb.vault.citations import ProblemKind
from kb.wording import listing, shorten

_KEY_WITH_YEAR = re.compile(r"(?!(?i:fig|tbl|sec|eq)[-:])\D{2,}(?:1[5-9]|20)\d\d(?:[^\W\d]|[-:_])*")


def _broken_links(note: Note, vault: Vault, *styles: LinkStyle) -> list[Link]:
    """Return the note's links of these styles that lead nowhere."""
    return [
        miss.span
        for miss in vault.links(note).misses
        if miss.kind is ProblemKind.MISSING
        and isinstance(miss.span, Link)
        and miss.span.style in styles
    ]


def _is_unwritten(link: Link, note: Note) -> bool:
    """Return whether a broken link is for `unwritten-note` to report, and not `broken-link`."""
    is_attachment = ATTACHMENT.search(link.target)
    return link.style is LinkStyle.WIKI and note.kind is None and not is_attachment


@rule("broken-link", Severity.ERROR, needs.misses)
def broken_link(note: Note, vault: Vault) -> Iterator[Finding]:
    """A Markdown link, an embedded attachment, or a wikilink in a typed note leads to no file.

    So does an `href` or a `src` in HTML that is plainly the relative path of a file.

    Wrong:

        ==> trip.md <==
        See the [map](maps/coast.md).
        ==> coast.md <==

    Right:

        ==> trip.md <==
        See the [map](coast.md).
    """
    for link in _broken_links(note, vault, LinkStyle.MARKDOWN, LinkStyle.WIKI):
        if _is_unwritten(link, note):
            continue
        if link.style is LinkStyle.WIKI:
            help = vault.names.suggest(link.target)
        else:
            help = vault.names.suggest_path(link.target, vault.config.link_folder(note.path))
        yield Finding(
            place_of(link),
            f"{shorten(link.target, 200)} does not exist",
            help,
            link.target,
            fix=fix_for_moved(link, note, vault),
        )


@rule("unwritten-note", Severity.WARNING, needs.misses)
def unwritten_note(note: Note, vault: Vault) -> Iterator[Finding]:
    """A wikilink in a plain note names a note that is not written yet.

    Many people link ahead on purpose. If you do, turn this rule off in `kb.toml`.

    Wrong:

        ==> bread.md <==
        Warm the [[oven]] first.

    Right:

        ==> oven.md <==
    """
    for link in _broken_links(note, vault, LinkStyle.WIKI):
        if _is_unwritten(link, note):
            message = f"there is no note named {shorten(link.target, 200)}"
            yield Finding(
                link,
                message,
                vault.names.suggest(link.target),
                link.target,
                fix=fix_for_moved(link, note, vault),
            )


@rule("unknown-code", Severity.WARNING, needs.misses)
def unknown_code(note: Note, vault: Vault) -> Iterator[Finding]:
    """A bare code or a `[@citekey]` in prose names no note.

    A code counts only if the vault has notes of its kind, and a key only if some note has a
    `citekey`. Historical folders are exempt. To write one that is no citation, use backticks.

    Outside brackets, `@name` may be a person's handle. It is reported only if it has a year, and is
    a slip for a known key or stands in a note that cites one.

    Wrong:

        ==> LIT-001.md <==
        ---
        status: Active
        ---
        ==> plan.md <==
        Read LIT-010 first.

    Right:

        ==> plan.md <==
        Read LIT-001 first.
    """
    dead = _broken_links(note, vault, LinkStyle.CODE, LinkStyle.SPACED_CODE, LinkStyle.CITEKEY)
    for link in [*dead, *_unknown_bare_citekeys(note, vault)]:
        if vault.config.folder_of(note.path).historical:
            continue
        if link.style is LinkStyle.CITEKEY:
            help = did_you_mean(link.target, vault.names.citekeys())
            yield Finding(link, f"no note has the citekey {link.target}", help, link.target)
        else:
            yield Finding(
                link,
                f"there is no note {link.target}",
                vault.names.suggest(link.target),
                link.target,
            )


def _unknown_bare_citekeys(note: Note, vault: Vault) -> Iterator[Link]:
    """Yield each `@name` outside brackets that names no note, and is plainly meant as a citekey."""
    resolved = vault.links(note)
    doubtful = [m.span for m in resolved.misses if isinstance(m.span, Link) and m.span.is_doubtful]
    cites_a_key = bool(doubtful) and any(
        isinstance(c.span, Link) and c.span.style is LinkStyle.CITEKEY for c in resolved.citations
    )
    for link in doubtful:
        if _KEY_WITH_YEAR.fullmatch(link.target) and (
            cites_a_key or nearest(link.target, vault.names.citekeys())
        ):
            yield link


@rule("ambiguous-link", Severity.WARNING, needs.misses)
def ambiguous_link(note: Note, vault: Vault) -> Iterator[Finding]:
    """A name fits several files equally well.

    kb takes the shortest path, and another tool may not. Give more of the path.

    Wrong:

        ==> north/summary.md <==
        ==> south/summary.md <==
        ==> report.md <==
        See [[summary]].

    Right:

        ==> report.md <==
        See [[north/summary]].
    """
    for miss in vault.links(note).misses + vault.references(note).misses:
        if miss.kind is ProblemKind.AMBIGUOUS and miss.match:
            message = f"{miss.written} fits {listing(miss.match.candidates)}"
            yield Finding(
                miss.span,
                message,
                f"kb takes {miss.match.path}; give more of the path",
                miss.written,
            )


@rule("link-case", Severity.WARNING, needs.misses)
def link_case(note: Note, vault: Vault) -> Iterator[Finding]:
    """A Markdown link matches its file only in another letter case.

    It works on macOS and Windows, and breaks on most web hosts.

    Wrong:

        ==> Coast.md <==
        ==> trip.md <==
        See the [map](coast.md).

    Right:

        ==> trip.md <==
        See the [map](Coast.md).
    """
    for miss in vault.links(note).misses:
        if miss.kind is ProblemKind.OTHER_CASE and miss.match and isinstance(miss.span, Link):
            message = f"{miss.written} differs in letter case from {miss.match.path}"
            fix = path_fix(miss.span, miss.match.path, note, vault)
            yield Finding(
                place_of(miss.span), message, "spell it as the file does", miss.written, fix=fix
            )


@rule("broken-anchor", Severity.WARNING)
def broken_anchor(note: Note, vault: Vault) -> Iterator[Finding]:
    """A link's `#fragment` names no heading, block or HTML id in its note.

    Wrong:

        ==> bike.md <==
        ## Winter care
        ==> ride.md <==
        See [[bike#Summer care]].

    Right:

        ==> ride.md <==
        See [[bike#Winter care]].
    """
    for citation in vault.links(note).citations:
        link = citation.span
        if not (type(link) is Link and link.fragment):
            continue
        if link.in_html and not link.target:  # `href="#x"` is as often a hook for a script
            continue
        if link.fragment in anchors_of(target := citation.target, vault):
            continue
        # Text that is rendered into a larger page may point at another part of that page.
        joined = not link.target and vault.config.folder_of(note.path).links_from is not None
        if not joined and not target.parsed.fault(FaultKind.UNREADABLE):
            what = "block" if link.fragment.startswith("^") else "heading"
            whose = "this note" if target is note else target.id
            message = f"{whose} has no {what} {shorten(link.fragment)}"
            help = did_you_mean(
                link.fragment.replace("-", " "), [h.text for h in target.parsed.headings[:500]]
            )
            yield Finding(place_of(link), message, help, f"{link.target}#{link.fragment}")


@rule("label-mismatch", Severity.ERROR)
def label_mismatch(note: Note, vault: Vault) -> Iterator[Finding]:
    """A link shows one note's code and leads to another note.

    The reader believes the label, and the graph follows the target.

    Wrong:

        ==> LIT-001.md <==
        ---
        status: Active
        ---
        ==> plan.md <==
        Read [LIT-002](LIT-001.md).

    Right:

        ==> plan.md <==
        Read [LIT-001](LIT-001.md).
    """
    for miss in vault.references(note).misses:
        if miss.kind is ProblemKind.OTHER_LABEL and miss.match and miss.match.note:
            yield _mislabelled(miss.span, miss.written, miss.match.note)
    for citation in vault.links(note).citations:
        link = citation.span
        if type(link) is not Link or link.label_code == citation.target.id or not link.label_code:
            continue
        target = citation.target
        label, named = link.label_code, vault.names.code(link.label_code)
        is_code = label.partition("-")[0] in vault.names.prefixes
        if (
            is_code
            and target.kind
            and link.target
            and not (named and named.note and named.note.id == target.id)
        ):
            yield _mislabelled(link, label, target)


def _mislabelled(span: Span, label: str, target: Note) -> Finding:
    message = f"the label says {label}, but the link leads to {target.id}"
    return Finding(span, message, "correct the label or the target", label)
