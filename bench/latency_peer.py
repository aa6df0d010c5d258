"""Times the posterior calls of a PB model in JAX or PyTorch: latency_peer.py jax|torch ARCHITECTURE_JSON."""

import json
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from neural_process import Architecture, Array, NeuralProcess, initialize
from peer import median_seconds

TASKS, CONTEXT, QUERIES = 256, 20, 256
DURATION = 0.25


def time_calls(
    model: NeuralProcess,
    array: Callable[[Any], Array],
    compile_: Callable[[Any], Any],
    wait: Callable[[Any], Any],
) -> dict[str, float]:
    """Seconds per call, and per row in bulk. Inputs are ready-made arrays, and nothing is standardised."""

    def add(total: Array, weight: Array, point: Array) -> tuple[Array, Array]:
        terms = model.encode(point)
        return total + terms[0], weight + terms[1]

    def predict(mean: Array, log_variance: Array, x: Array) -> tuple[Array, Array]:
        log_std = model.decode("decoder_std", x, log_variance)
        return model.decode("decoder_mean", x, mean), model.ops.xp.exp(log_std)

    def both(total: Array, weight: Array, point: Array, x: Array) -> tuple[Array, ...]:
        sums = add(total, weight, point)
        return (*sums, *predict(*model.latent(*sums), x))

    def bulk(context: Array, x: Array) -> tuple[Array, Array]:
        return predict(*model.latent(*(term.sum(1)[:, None] for term in model.encode(context))), x)

    def seconds(function: Callable[..., Any], *shapes: tuple[int, ...]) -> float:
        compiled, generator = compile_(function), np.random.default_rng(0)
        arguments = [array(generator.random(shape)) for shape in shapes]
        return median_seconds(lambda: wait(compiled(*arguments)), DURATION)

    code = (1, 1, model.architecture.latent_size)
    return {
        "add": seconds(add, code, code, (1, 1, 2)),
        "predict": seconds(predict, code, code, (1, 1)),
        "both": seconds(both, code, code, (1, 1, 2), (1, 1)),
        # The peer may take the tasks in whichever chunks suit its caches.
        "bulk": min(seconds(bulk, (n, CONTEXT, 2), (n, QUERIES)) / (n * QUERIES) for n in (4, 16, 64, TASKS)),
    }


def time_jax(architecture: Architecture) -> dict[str, float]:
    import jax
    from peer_jax import OPERATIONS

    def array(values: Any) -> Array:
        return jax.numpy.asarray(values, np.float32)

    model = NeuralProcess(OPERATIONS, architecture, initialize(architecture, array))
    return time_calls(model, array, jax.jit, lambda results: results[-1].block_until_ready())


def time_torch(architecture: Architecture) -> dict[str, float]:
    import torch
    from peer_torch import OPERATIONS

    def array(values: Any) -> Array:
        return torch.tensor(values, dtype=torch.float32)

    model = NeuralProcess(OPERATIONS, architecture, initialize(architecture, array))
    with torch.inference_mode():
        return time_calls(model, array, lambda function: function, lambda results: results)


if __name__ == "__main__":
    timer = {"jax": time_jax, "torch": time_torch}[sys.argv[1]]
    print(json.dumps(timer(Architecture(**json.loads(sys.argv[2])))))
