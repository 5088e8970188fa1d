"""Moves that are planned, and not yet made on disk."""


class Moves(dict[str, str]):
    """A map from the old path of each file or folder to its new one."""

    def destination(self, path: str) -> str:
        """Return where a file ends up, if it or a folder that holds it moves."""
        moved = path
        while moved and moved not in self:
            moved = moved.rpartition("/")[0]
        return self[moved] + path[len(moved) :] if moved else path

    def origin(self, path: str) -> str:
        """Return where the file that will be at `path` is now."""
        for old, new in self.items():
            if path == new or path.startswith(f"{new}/"):
                return old + path[len(new) :]
        return path
