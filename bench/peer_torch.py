"""A training step in PyTorch: eager, with the biases inside the products and a fused Adam."""

from typing import Any

import torch
from neural_process import BATCH, Architecture, Array, NeuralProcess, Operations, initialize
from peer import RATE, Step, serve


def linear(x: Array, weight: Array, bias: Array) -> Array:
    return torch.addmm(bias, x.reshape(-1, x.shape[-1]), weight).view(*x.shape[:-1], -1)


OPERATIONS = Operations(torch, linear, torch.logsumexp)


def make_step(architecture: Architecture, table: Any) -> Step:
    tasks = torch.tensor(table)
    weights = initialize(architecture, lambda values: torch.tensor(values, requires_grad=True))
    model = NeuralProcess(OPERATIONS, architecture, weights)
    leaves = [leaf for network in weights.values() for layer in network for leaf in layer]
    optimizer = torch.optim.Adam(leaves, lr=RATE, fused=True)

    def step() -> None:
        points = tasks[torch.randint(len(tasks), (BATCH,)), : sum(architecture.episode)]
        noise = torch.randn(BATCH, 2, architecture.draws, architecture.latent_size)
        optimizer.zero_grad()
        model.loss(points, noise).backward()
        optimizer.step()

    return step


def make_product(size: int) -> Step:
    matrix, result = torch.randn(size, size), torch.empty(size, size)
    return lambda: torch.mm(matrix, matrix, out=result)


if __name__ == "__main__":
    torch.set_flush_denormal(True)
    serve(f"PyTorch {torch.__version__}", make_step, make_product)
