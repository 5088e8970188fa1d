"""Refusing to turn a site of marked notes into a site of all notes, unless kb.toml says so."""

from kb.errors import KbError
from kb.privacy.notes import marks_of
from kb.site.addresses import page_path
from kb.site.folder import Folder
from kb.site.publication import Publication
from kb.vault.files import SITE_MANIFEST
from kb.vault.schema import PublishMode
from kb.wording import count, listing


def refuse_widening(publication: Publication, before: PublishMode | None) -> None:
    """Raise KbError if a site of marked notes would now hold all notes, unless kb.toml says so.

    `before` is the mode of the site as it was last built or served.
    """
    if before != "marked" or publication.privacy.mode == "marked":
        return
    if publication.vault.config.site.publish == "all":
        return
    paths = [note.path for note in publication.notes]
    exposed = f", which would publish {count(len(paths), 'note')}: {listing(paths, limit=3)}"
    raise KbError(
        "this site held only the notes that said `publish: true`, and now no note says so"
        + (exposed if paths else "")
        + ". The site is left as it was",
        'under [site] in kb.toml, set publish = "marked" to keep unmarked notes private and take'
        ' withdrawn ones down, or publish = "all" to publish them',
    )


def mode_of_sites_in_vault(publication: Publication) -> PublishMode | None:
    """Return "marked" if a site in the vault's root, such as `_site`, was built so, else None.

    Those sites stand in for one that is served, or built elsewhere.
    """
    root = publication.vault.root
    folders = (Folder(manifest.parent, root) for manifest in root.glob(f"*/{SITE_MANIFEST}"))
    return "marked" if "marked" in (mode_of(folder, publication) for folder in folders) else None


def mode_of(folder: Folder, publication: Publication) -> PublishMode | None:
    """Return the mode in which a folder was built, or None if it is new or that cannot matter.

    A manifest of format 1 does not say. Its site was of all notes if it has a page for an unmarked
    note that has not changed since.
    """
    if folder.publish or not folder.files:
        return folder.publish
    if all(page_path(note) in folder.files for note in publication.notes):
        return None
    for note in publication.notes:
        _, written_ns, _, _ = publication.vault.files.notes[note.path]
        is_unchanged = written_ns <= folder.written_ns
        if is_unchanged and page_path(note) in folder.files and not marks_of(note.parsed):
            return "all"
    return "marked"
