"""What the Numba engines of both games are built with: decorators, records, dice and SIMD."""
