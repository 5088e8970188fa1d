"""Which references a write can affect, so that the rest of a large vault need not be resolved."""

import posixpath
from collections.abc import Collection, Iterator

from kb.parse.records import Link
from kb.vault import Note, Vault
from kb.vault.name_filter import NameFilter, names_of


def affected_names(before: Vault, after: Vault) -> NameFilter:
    """Return the names that may lead elsewhere afterwards, from a note that stays where it is."""
    moves = after.files.moves
    names: list[str | None] = []
    if moves:
        for path in (*before.files.others, *moves):
            if (moved := moves.destination(path)) != path:
                names += [path, moved]
    new = set(after.notes)
    for was in before.notes:
        now = after.at(moves.destination(was.path) if moves else was.path)
        new.discard(now)
        is_touched = was is not now
        if is_touched and names_of(was) != names_of(now):
            names += [*names_of(was), *names_of(now)]
    names += [name for note in new for name in names_of(note)]
    folders = [posixpath.basename(old) for old in moves if (before.root / old).is_dir()]
    return NameFilter(names, folders)


def links_with_fragments(
    vault: Vault, targets: Collection[Note]
) -> Iterator[tuple[Note, Link, Note]]:
    """Yield (source, link, target) for each link with a `#fragment` into one of `targets`."""
    if not targets:
        return
    names = NameFilter(name for target in targets for name in names_of(target))

    def may_lead_there(link: Link) -> bool:
        return bool(link.fragment and (link.definition or names.include(link.target)))

    for note in vault.notes:
        if note in targets or (
            names.may_be_in(note) and any(map(may_lead_there, note.parsed.links))
        ):
            for citation in vault.links(note).citations:
                link = citation.span
                if isinstance(link, Link) and link.fragment and citation.target in targets:
                    yield note, link, citation.target
