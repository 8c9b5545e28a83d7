"""Users' models and functions, adapted into policies that a batch can ask."""
