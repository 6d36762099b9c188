"""Seeded random numbers that are reproducible across numpy versions.

numpy may change how `Generator` converts bits to numbers, but guarantees the bit stream of PCG64.
Using only the raw bits keeps the seeds in lessons and slides valid.
"""

import numpy as np

from asciikmeans.arrays import Floats, Integers


class Rng:
    """A random number generator with an independent stream for each seed and purpose."""

    def __init__(self, seed: int | None, purpose: str) -> None:
        # Data generation and initialization share a seed by default, but need separate streams.
        self._bit_generator = np.random.PCG64(None if seed is None else [*purpose.encode(), seed])

    def draw_uniform(self, *shape: int) -> Floats:
        """Return an array of `shape` with uniform samples from [0, 1)."""
        return (self._bit_generator.random_raw(shape) >> np.uint64(11)) * 2.0**-53

    def draw_normal(self, *shape: int) -> Floats:
        """Return an array of `shape` with standard normal samples (Box-Muller transform)."""
        radius = np.sqrt(-2 * np.log1p(-self.draw_uniform(*shape)))
        return np.asarray(radius * np.cos(2 * np.pi * self.draw_uniform(*shape)))

    def draw_integers(self, upper_bound: int, *shape: int) -> Integers:
        """Return an array of `shape` with uniform integers from [0, `upper_bound`)."""
        return (self.draw_uniform(*shape) * upper_bound).astype(np.intp)

    def draw_integer(self, upper_bound: int) -> int:
        return int(self.draw_integers(upper_bound, 1)[0])

    def sample_indices(self, population: int, size: int) -> Integers:
        """Return up to `size` distinct indices below `population`, in ascending order."""
        if size >= population:
            return np.arange(population)
        return np.sort(np.argpartition(self.draw_uniform(population), size)[:size])
