"""Finding notes: by their words, by their meaning, and by their likeness to another."""
