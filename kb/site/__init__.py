"""The reader's view of a vault.

`publication` decides what may be published, and everything else asks it. `contents` is the table of
the site's files, which `build` writes to a folder and `server` renders on demand.
"""
