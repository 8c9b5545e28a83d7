"""Results in words.

`subjects/` has a module for each kind of result, which makes its `Report`. A report is a list of
blocks, such as sentences, tables and pictures, which `blocks` defines as plain data. `terminal`,
`forum` and `html` each draw those in their own format.
"""
