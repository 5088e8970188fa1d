"""Every write to a note: plan it, show it, apply it.

`text` and `fields` change a note's text. A `Plan` collects changed texts and moves, and
`transaction` carries it out whole.
"""
