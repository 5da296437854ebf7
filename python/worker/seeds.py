"""Makes code that chooses no seed give the same numbers in every run."""

import random

import numpy.random

_entropy = random.Random(0)
_seed = random.Random.seed


def _seed_repeatably(self: random.Random, a: object = None, version: int = 2) -> None:
    _seed(self, _entropy.getrandbits(64) if a is None else a, version)


def install() -> None:
    """Must precede SymPy's import, which draws the numbers that its dummy symbols are hashed by."""
    random.Random.seed = _seed_repeatably
    random.seed = random.seed.__self__.seed
    # Where default_rng() gets its entropy.
    numpy.random.bit_generator.randbits = _entropy.getrandbits


def reset() -> None:
    import sympy.core.random

    _entropy.seed(0)
    random.seed(0)
    numpy.random.seed(0)
    sympy.core.random.seed(0)
