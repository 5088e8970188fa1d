"""The operation behind `kb site`. It lives here because the site itself calls other operations."""

import os
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

from kb.api.results import Result
from kb.privacy.reasons import Reason
from kb.site.build import Build
from kb.site.folder import USUAL_FOLDER
from kb.site.publication import Publication
from kb.vault import Vault
from kb.vault.schema import PublishMode

_ATTACHMENTS = "files/"

OnProgress = Callable[[int, int], object]  # takes how many files are written, and their total


class Withheld(Result):
    """A note or a file that is not published, and the reason."""

    path: str
    reason: Reason


class SiteResult(Result):
    """What a build published and withheld, or what it would in a dry run."""

    out: str
    notes: int  # how many are published
    published: list[str]  # the paths of those notes
    attachments: list[str]
    publish: PublishMode
    opted_in: str | None  # the note whose `publish: true` sets the mode, if kb.toml does not
    withheld: list[Withheld]
    withheld_files: list[Withheld]  # those that published notes link to
    written: bool
    changed: int  # how many files of the site are written
    removed: int


def publish(
    vault: Vault,
    out: Path | None = None,
    *,
    dry_run: bool = False,
    on_progress: OnProgress | None = None,
) -> SiteResult:
    """Write the vault as a static site, without its private notes."""
    build = Build(vault, out or vault.root / USUAL_FOLDER, ignored=out is None)
    if not dry_run:
        for done in accumulate(build.run()):
            if on_progress:
                on_progress(done, len(build.stale))
    publication = build.contents.publication
    opting_in = None if vault.config.site.publish else publication.privacy.opting_in
    files = [path for path in build.contents.entries if path.startswith(_ATTACHMENTS)]
    return SiteResult(
        out=str(build.folder.path),
        notes=len(publication.notes),
        published=[note.path for note in publication.notes],
        attachments=[path.removeprefix(_ATTACHMENTS) for path in files],
        publish=publication.privacy.mode,
        opted_in=opting_in.path if opting_in else None,
        withheld=[Withheld(note.path, reason) for note, reason in publication.withheld.items()],
        withheld_files=_withheld_files(publication),
        written=not dry_run,
        changed=len(build.stale),
        removed=len(build.gone),
    )


def _withheld_files(publication: Publication) -> list[Withheld]:
    """List the withheld attachments. A link to a folder, or out of the vault, names none."""
    return [
        Withheld(path, reason)
        for path, reason in publication.withheld_files.items()
        if not path.startswith("../") and os.path.isfile(publication.vault.root / path)
    ]
