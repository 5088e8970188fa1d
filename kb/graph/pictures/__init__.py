"""The dependency picture: `columns` chooses the notes, `geometry` places them, `svg` draws."""
