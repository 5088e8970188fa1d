"""Every write to a note: plan it, show it, apply it."""
