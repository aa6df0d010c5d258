"""A training step in JAX: one compiled call that differentiates the loss and applies Adam."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from neural_process import BATCH, Architecture, Array, NeuralProcess, Operations, Parameters, initialize
from peer import RATE, Step, serve


def linear(x: Array, weight: Array, bias: Array) -> Array:
    return (x.reshape(-1, x.shape[-1]) @ weight + bias).reshape(*x.shape[:-1], -1)


OPERATIONS = Operations(jnp, linear, jax.nn.logsumexp)
State = tuple[Array, Parameters, Parameters, Parameters]  # the step, the weights and Adam's two moments


def adam(state: State, gradient: Parameters) -> State:
    step, weights, mean, square = state
    step += 1
    mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
    square = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, square, gradient)
    rate = RATE * jnp.sqrt(1 - 0.999**step) / (1 - 0.9**step)
    weights = jax.tree.map(lambda w, m, v: w - rate * m / (jnp.sqrt(v) + 1e-8), weights, mean, square)
    return step, weights, mean, square


def train(architecture: Architecture, state: State, points: Array, noise: Array) -> State:
    gradient = jax.grad(lambda weights: NeuralProcess(OPERATIONS, architecture, weights).loss(points, noise))
    return adam(state, gradient(state[1]))


def make_step(architecture: Architecture, table: Any) -> Step:
    tasks = np.asarray(table, np.float32)[:, : sum(architecture.episode)]
    weights = initialize(architecture, partial(np.asarray, dtype=np.float32))
    zeros = jax.tree.map(np.zeros_like, weights)
    state = (np.float32(0), weights, zeros, zeros)
    compiled = jax.jit(partial(train, architecture), donate_argnums=0)
    generator = np.random.default_rng(0)  # faster than JAX's own on a CPU

    def step() -> None:
        nonlocal state
        points = tasks[generator.integers(len(tasks), size=BATCH)]
        noise = generator.standard_normal(
            (BATCH, 2, architecture.draws, architecture.latent_size), np.float32
        )
        state = jax.block_until_ready(compiled(state, points, noise))

    return step


def make_product(size: int) -> Step:
    matrix = jax.random.normal(jax.random.key(0), (size, size))
    return lambda: (matrix @ matrix).block_until_ready()


if __name__ == "__main__":
    serve(f"JAX {jax.__version__}", make_step, make_product)
