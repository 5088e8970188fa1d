"""What kb remembers about a vault, in memory and in one SQLite file. Only `kb.vault` sees it.

`catalogue` lists the notes. `tables` keeps a result for each note, such as its edges or its
findings, and works out again those that a change reaches. `store` is the file.
"""
