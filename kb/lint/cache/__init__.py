"""The findings of the last run on the whole vault, and which of them still hold."""
