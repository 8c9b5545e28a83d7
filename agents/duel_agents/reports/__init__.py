"""Results in words.

`subjects/` has a module for each kind of result, which makes its `Report`. A report is made of
`blocks`, and `terminal`, `forum` and `html` each draw those.
"""
