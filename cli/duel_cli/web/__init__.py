"""The page of `duel serve`. Like a command, it parses, calls the library and shows the result."""
