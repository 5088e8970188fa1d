"""The reader of luria.yaml. No other package knows luria's format."""
