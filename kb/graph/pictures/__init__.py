"""The dependency picture: `columns` chooses and places the notes, and `svg` draws them."""
