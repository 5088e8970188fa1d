"""Which notes and files are private.

`places` judges a file by its location, `notes` judges a note by what the vault's notes say, and
`attachments` judges a linked file by its content. The site publishes only what they allow, and
every write consults them before it changes anything.
"""
