"""The sizes past which input is refused."""

NOTE_BYTES = 16 << 20
FRONTMATTER_BYTES = 1 << 20
FRONTMATTER_DEPTH = 64
FRONTMATTER_VALUES = 100_000
