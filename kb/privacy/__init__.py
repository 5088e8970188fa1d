"""Which notes and files are private.

`places` judges a file by where it lies, `notes` judges a note by what the vault's notes say, and
`attachments` judges a linked file by what it holds. The site publishes only what they allow, and
every write asks before it changes anything.
"""
