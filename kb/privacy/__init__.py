"""Which notes and files are private.

`places` judges a file by where it lies, and `notes` judges a note by what the vault's notes say.
The site publishes only what both allow, and every write asks them before it changes anything.
"""
