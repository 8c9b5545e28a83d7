from hypothesis import given, strategies as st

from duel_env.common.seeds import derive_each, derive_seed

edges = st.sampled_from([2**bits + step for bits in (32, 64, 96, 128) for step in (-1, 0)])


@given(st.lists(st.integers(0, 99) | st.integers(0, 2**128 - 1) | edges, max_size=5))
def test_seeds_derived_together_are_those_derived_alone(seeds):
    assert derive_each(seeds).tolist() == [derive_seed(seed) for seed in seeds]
