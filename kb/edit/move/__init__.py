"""`kb mv`: planning a move, and rewriting everything that names what moves."""
