"""Search by meaning, with sentence embeddings. It needs kb's `meaning` extra."""
