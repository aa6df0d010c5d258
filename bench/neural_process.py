"""The paper's six models and their losses, written once on the operations that JAX and PyTorch share."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

Array = Any
Network = list[tuple[Array, Array]]  # (weight[inputs, outputs], bias) of each layer
Parameters = dict[str, Network]

BATCH = 16
POINTS = 128
MC_DRAWS = 10
HALF_LOG_2PI = 0.5 * math.log(2 * math.pi)


@dataclass(frozen=True)
class Operations:
    """What a framework supplies."""

    xp: Any  # the module with tanh, exp, log, concatenate, stack and ones_like
    linear: Callable[[Array, Array, Array], Array]  # x W + b, on the last axis
    logsumexp: Callable[[Array, int], Array]


@dataclass(frozen=True)
class Architecture:
    """A model of one input and one output. The fields are banp's settings of the same names."""

    aggregator: str
    loss: str
    latent_size: int
    encoder: list[int]
    encoder_variance: list[int]
    latent_hidden: list[int]
    decoder_mean: list[int]
    decoder_std: list[int]

    @property
    def draws(self) -> int:
        """Passes through the decoders for each of a step's two losses."""
        return MC_DRAWS if self.loss == "mc" else 1

    @property
    def episode(self) -> tuple[int, int]:
        """The mean numbers of context and target points in the paper's recipe, rounded down."""
        context = (3 + 50) // 2
        return context, (POINTS - context) // (2 if self.loss == "vi" else 1)

    def layers(self) -> dict[str, list[int]]:
        """The widths of each network, from its input to its output."""
        size = self.latent_size
        widths = {
            "encoder": [2, *self.encoder, size],
            "decoder_mean": [1 + size, *self.decoder_mean, 1],
            "decoder_std": [1 + size, *self.decoder_std, 1],
        }
        if self.aggregator == "ba":
            widths["encoder_variance"] = [2, *self.encoder_variance, size]
        elif self.loss != "pb":
            widths["latent_mean"] = widths["latent_variance"] = [size, *self.latent_hidden, size]
        return widths


def initialize(architecture: Architecture, array: Callable[[Any], Array]) -> Parameters:
    """Weights uniform on ±1/√fan_in. `array` makes one of the framework's arrays from nested lists."""
    generator = random.Random(0)

    def row(inputs: int, outputs: int) -> list[float]:
        return [generator.uniform(-1, 1) / math.sqrt(inputs) for _ in range(outputs)]

    return {
        name: [(array([row(m, n) for _ in range(m)]), array(row(m, n))) for m, n in pairwise(widths)]
        for name, widths in architecture.layers().items()
    }


@dataclass(frozen=True)
class NeuralProcess:
    ops: Operations
    architecture: Architecture
    parameters: Parameters

    def finish(self, name: str, first: Array) -> Array:
        """The rest of a network, from the output of its first layer."""
        for weight, bias in self.parameters[name][1:]:
            first = self.ops.linear(self.ops.xp.tanh(first), weight, bias)
        return first

    def apply(self, name: str, inputs: Array) -> Array:
        return self.finish(name, self.ops.linear(inputs, *self.parameters[name][0]))

    def encode(self, points: Array) -> tuple[Array, Array]:
        """points[..., 2] to the terms (w r, w) that a task sums. w is 1/v for BA and 1 for MA."""
        r = self.apply("encoder", points)
        if self.architecture.aggregator == "ma":
            return r, self.ops.xp.ones_like(r[..., :1])
        precision = self.ops.xp.exp(-self.apply("encoder_variance", points))
        return r * precision, precision

    def latent(self, total: Array, weight: Array) -> tuple[Array, Array]:
        """The mean and log variance of z from sums of `encode`'s terms. For MA with PB, r twice."""
        if self.architecture.aggregator == "ba":
            return total / (1 + weight), -self.ops.xp.log(1 + weight)
        empty = weight == 0
        r = (total + empty) / (weight + empty)
        if self.architecture.loss == "pb":
            return r, r
        return self.apply("latent_mean", r), self.apply("latent_variance", r)

    def decode(self, name: str, x: Array, codes: Array) -> Array:
        """[tasks, codes, points] from x[tasks, points] and codes[tasks, codes, d_z].

        The first layer is factored, so that a code is multiplied once and not at every point.
        """
        weight, bias = self.parameters[name][0]
        shared = self.ops.linear(codes, weight[1:], bias)
        return self.finish(name, x[:, None, :, None] * weight[0] + shared[:, :, None, :])[..., 0]

    def log_likelihood(self, targets: Array, mean_codes: Array, std_codes: Array) -> Array:
        """Σ_t log p(y_t | x_t, code), as [tasks, codes]."""
        x, y = targets[..., 0], targets[:, None, :, 1]
        log_std = self.decode("decoder_std", x, std_codes)
        error = (y - self.decode("decoder_mean", x, mean_codes)) * self.ops.xp.exp(-log_std)
        return -(0.5 * error * error + log_std + HALF_LOG_2PI).sum(-1)

    def draw_log_likelihood(self, targets: Array, mean: Array, log_variance: Array, noise: Array) -> Array:
        """The same as [tasks, 2, draws], for draws from two distributions of z."""
        z = mean[:, :, None] + self.ops.xp.exp(0.5 * log_variance)[:, :, None] * noise
        z = z.reshape(z.shape[0], -1, z.shape[-1])
        return self.log_likelihood(targets, z, z).reshape(noise.shape[:-1])

    def loss(self, points: Array, noise: Array) -> Array:
        """The mean of the losses with the context and with the empty one.

        points is [tasks, context + targets, 2] and noise is [tasks, 2, draws, d_z].
        """
        context, target_count = self.architecture.episode
        if self.architecture.loss == "vi":
            return -self.evidence_bound(points, context, noise).mean() / target_count
        sums = [term.sum(1) for term in self.encode(points[:, :context])]
        mean, log_variance = self.latent(*(self.ops.xp.stack([s, 0 * s], 1) for s in sums))
        targets = points[:, context:]
        if self.architecture.loss == "pb":
            return -self.log_likelihood(targets, mean, log_variance).mean() / target_count
        joint = self.draw_log_likelihood(targets, mean, log_variance, noise)
        return (math.log(MC_DRAWS) - self.ops.logsumexp(joint, -1).mean()) / target_count

    def evidence_bound(self, points: Array, context: int, noise: Array) -> Array:
        """[tasks, 2]: q(z | C ∪ T) against q(z | C), and q(z | T) against q(z | ∅)."""
        xp = self.ops.xp
        sums = [(term[:, :context].sum(1), term[:, context:].sum(1)) for term in self.encode(points)]
        mean, log_variance = self.latent(*(xp.stack([c + t, t, c, 0 * c], 1) for c, t in sums))
        log_ratio = log_variance[:, :2] - log_variance[:, 2:]
        distance = (mean[:, :2] - mean[:, 2:]) ** 2 * xp.exp(-log_variance[:, 2:])
        divergence = 0.5 * (xp.exp(log_ratio) + distance - 1 - log_ratio).sum(-1)
        fit = self.draw_log_likelihood(points[:, context:], mean[:, :2], log_variance[:, :2], noise)
        return fit[..., 0] - divergence
