"""Fits a network to the latest examples, by gradient descent in numpy."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from example_bots.master.bot import Array, Layers, activations

BATCH = 2048
MEMORY = 1 << 17  # examples
MOMENTUM = 0.9
DECAY = 0.015  # of the weights towards 0, for each unit of the rate
LAST_RATE = 0.12  # the last layer's share of the rate

Slope = Callable[[Array, Array], Array]
"""The loss's slope at each of a network's outputs, given those and the examples' labels."""


def new_layers(sizes: list[int], rng: np.random.Generator) -> Layers:
    layers = [
        rng.normal(0, (2 / inputs) ** 0.5, (outputs, inputs + 1)).astype(np.float32)
        for inputs, outputs in pairwise(sizes)
    ]
    layers[-1][:] = 0
    return layers


def gradients(layers: Layers, features: Array, labels: Array, slope: Slope) -> Layers:
    *inputs, outputs = activations(layers, features)
    error, found = slope(outputs, labels) / features.shape[1], []
    for layer, value in zip(reversed(layers), reversed(inputs), strict=True):
        found.append(np.column_stack([error @ value.T, error.sum(axis=1)]))
        if value is not features:
            error = layer[:, :-1].T @ error
            error *= value > 0
    return found[::-1]


def orthogonal(matrix: Array) -> Array:
    """`matrix` with its singular values all brought near to 1, by Newton-Schulz iteration."""
    tall = matrix.shape[0] > matrix.shape[1]
    matrix = (matrix.T if tall else matrix) / (np.linalg.norm(matrix) + np.float32(1e-12))
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return np.asarray(matrix.T if tall else matrix)


class Learner:
    """Changes `layers` in place, and learns from each example about `repeats` times.

    Its steps are those of Muon (Jordan and others, 2024), which moves as far along a rare feature
    as along a common one.
    """

    def __init__(self, layers: Layers, slope: Slope, labels: int, repeats: float) -> None:
        self._layers, self._slope, self._repeats = layers, slope, repeats
        self._inputs = layers[0].shape[1] - 1
        self._examples = np.zeros((MEMORY, self._inputs + labels), np.float32)
        self._added = self._studied = 0
        self._velocities = [np.zeros_like(layer) for layer in layers]

    def add(self, features: Array, labels: Array) -> None:
        """Both have a row for each example."""
        rows = np.arange(self._added, self._added + len(features)) % MEMORY
        self._examples[rows, : self._inputs] = features
        self._examples[rows, self._inputs :] = labels
        self._added += len(rows)

    def study(self, rate: float, rng: np.random.Generator) -> None:
        while self._studied + BATCH <= self._repeats * self._added:
            self._studied += BATCH
            batch = self._examples[rng.integers(min(self._added, MEMORY), size=BATCH)].T
            found = gradients(
                self._layers, batch[: self._inputs], batch[self._inputs :], self._slope
            )
            for layer, velocity, gradient in zip(
                self._layers, self._velocities, found, strict=True
            ):
                velocity *= MOMENTUM
                velocity += gradient
                step = orthogonal(gradient + MOMENTUM * velocity)
                layer *= 1 - rate * DECAY
                layer -= rate * (LAST_RATE if layer is self._layers[-1] else 1) * step
