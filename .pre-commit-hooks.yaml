- id: kb-lint
  name: kb lint
  description: Check the vault's links, fields, statuses, premises and evidence.
  entry: kb lint
  language: python
  # Deleting or retiring one note breaks others, so the whole vault is checked on every commit.
  pass_filenames: false
  always_run: true
