"""What a command's second process compiles on a first run, while the command compiles the rest.

Each module has a `rehearse`, a tiny job that calls the same kernels as the real one, and the names
of those `KERNELS`. `duel_env.jit.ahead` runs it.
"""
