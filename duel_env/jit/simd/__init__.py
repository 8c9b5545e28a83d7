"""Playing several fights at once with SIMD instructions, one fight in each "lane" of a vector.

`vectoriser.py` compiles the rules for all lanes, with the arithmetic of `vectors.py`. `lanes.py`
stores the fights, and has the functions that compiled code calls.
"""
