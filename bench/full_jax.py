"""The full-covariance model in JAX, for one input and one output, with banp's loss and its optimiser.

It favours JAX where the two differ: the basis is worked out before training, and nothing tests for outliers.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

Array = Any
Tree = dict[str, Array]
SHORT_ROWS = 6  # half of the episodes are cut into pieces of so many rows
COARSE_INTERVALS = [2, 4, 8, 16, 48, 192]


@dataclass(frozen=True)
class Sizes:
    waves: int
    factors: int
    width: int
    rows: int
    knots: int
    components: int = 8
    batch: int = 8

    @property
    def latent(self) -> int:
        return 2 + self.factors + self.waves


def basis_of(x: Array, knots: int) -> Array:
    """[..., basis]: x, a constant, the rank, and the levels of hat functions of the rank."""
    ranks = np.linspace(0, 1, knots)
    rank: Array = np.interp(x[..., None], np.quantile(x, ranks), ranks)
    levels = [n for n in COARSE_INTERVALS if 7 * n < 5 * (knots - 1)] + [knots - 1]
    hats = [np.maximum(0, 1 - abs(n * rank - np.arange(n + 1))) for n in levels]
    return np.concatenate([x[..., None], np.ones_like(rank), 2 * rank - 1, *hats], -1).astype(np.float32)


def initial_weights(sizes: Sizes, basis: int) -> Tree:
    head, mixture = 5 + 2 * sizes.factors, (sizes.components, sizes.latent)
    shapes = {
        "to_hidden": (basis, sizes.width),
        "to_head": (basis, head),
        "hidden": (sizes.width, sizes.width),
        "bias": (sizes.width,),
        "last": (sizes.width, head),
        "frequency": (sizes.waves // 2,),
        "spectrum": (sizes.latent,),
        "decay": (2,),
        "ladder": (5, sizes.components, 1),
        "log_variance": mixture,
        "mean": mixture,
    }
    generator = np.random.default_rng(0)
    return {name: 0.1 * generator.standard_normal(shape, np.float32) for name, shape in shapes.items()}


def read(sizes: Sizes, w: Tree, basis: Array) -> tuple[Array, Array, Array]:
    """m, v and h for each row of basis[rows, basis]."""
    hidden = jnp.tanh(jnp.tanh(basis @ w["to_hidden"]) @ w["hidden"] + w["bias"])
    head = hidden @ w["last"] + basis @ w["to_head"]
    noise, gain, mean, amplitude, warp, loadings, shifts = jnp.split(
        head, [1, 2, 3, 4, 5, 5 + sizes.factors], 1
    )
    gain, phases = jnp.exp(gain), 2 * np.pi * warp * w["frequency"]
    factors = jnp.where(np.arange(sizes.factors) == 0, mean + loadings, gain * loadings)
    waves = [gain * amplitude * wave(phases) for wave in (jnp.cos, jnp.sin)]
    h = jnp.concatenate([jnp.ones_like(mean), jnp.zeros_like(mean), factors, *waves], 1)
    return mean[:, 0] + (shifts * factors).sum(1), (gain**2 * jnp.exp(noise))[:, 0] + 1e-7, h


def plain_log_normal(covariance: Array, residual: Array) -> Array:
    """Up to a constant. The closed-form gradient is faster than differentiating the factorisation."""
    return log_normal_forward(covariance, residual)[0]


def log_normal_forward(covariance: Array, residual: Array) -> tuple[Array, tuple[Array, Array]]:
    factor = jax.lax.linalg.cholesky(covariance, symmetrize_input=False)
    identity = jnp.broadcast_to(jnp.eye(residual.shape[-1]), factor.shape)
    inverse = jax.lax.linalg.triangular_solve(factor, identity, left_side=True, lower=True)
    whitened = (inverse * residual[..., None, :]).sum(-1)
    value = -0.5 * (whitened**2).sum(-1) - jnp.log(jnp.diagonal(factor, 0, -2, -1)).sum(-1)
    return value, (inverse, whitened)


def log_normal_backward(saved: tuple[Array, Array], delta: Array) -> tuple[Array, Array]:
    inverse, whitened = saved
    alpha = (inverse * whitened[..., None]).sum(-2)
    slope = alpha[..., None] * alpha[..., None, :] - inverse.mT @ inverse
    return 0.5 * delta[..., None, None] * slope, -delta[..., None] * alpha


log_normal = jax.custom_vjp(plain_log_normal)
log_normal.defvjp(log_normal_forward, log_normal_backward)


def log_evidence(sizes: Sizes, w: Tree, e: Array, v: Array, h: Array) -> Array:
    """Summed over the tasks of e[tasks, n], v[tasks, n] and h[tasks, n, latent], in double."""
    factors, waves, tilt, noise, logits = w["ladder"]
    pitch = np.concatenate([np.zeros(2 + sizes.factors), *[np.log1p(np.arange(sizes.waves // 2) + 1)] * 2])
    shape = (w["decay"][0] + tilt + w["decay"][1] * pitch) * pitch
    variance = jnp.exp(w["spectrum"] + w["log_variance"] + jnp.where(pitch > 0, waves, factors) + shape)
    tasks, n, latent = h.shape
    h = h.astype(jnp.float64)
    scaled = (variance[:, None] * h[:, None]).reshape(tasks, -1, latent)
    covariance = (scaled @ h.mT).reshape(tasks, -1, n, n) + (jnp.exp(noise) * v[:, None])[..., None] * np.eye(
        n
    )
    densities = log_normal(covariance, e[:, None] - w["mean"] @ h.mT)
    return jax.nn.logsumexp(densities + jax.nn.log_softmax(logits[:, 0]), 1).sum()


def loss(sizes: Sizes, w: Tree, basis: Array, y: Array) -> Array:
    mean, v, h = read(sizes, w, basis)
    half, parts = len(y) // 2, (y - mean, v, h)
    whole = [part[:half].reshape(-1, sizes.rows, *part.shape[1:]) for part in parts]
    pieces = [part[half:].reshape(-1, SHORT_ROWS, *part.shape[1:]) for part in parts]
    return -(log_evidence(sizes, w, *whole) + log_evidence(sizes, w, *pieces)) / sizes.batch


def update(state: Array, gradient: Array, noise: Array) -> Array:
    """Adam on the offsets and spreads of one tensor, which has one prior scale."""
    offset, spread, *moments = state
    precision, share = 1 / (offset**2 + spread**2).mean(), 1e-3
    slopes = jnp.stack([gradient, gradient * noise * spread + share * (spread**2 * precision - 1)])
    means = 0.9 * jnp.stack(moments[:2]) + 0.1 * slopes
    squares = 0.99 * jnp.stack(moments[2:]) + 0.01 * slopes**2
    lengths = 1e-3 * jax.lax.rsqrt(squares + 1e-16)
    offset = (offset - lengths[0] * means[0]) / (1 + lengths[0] * share * precision)
    return jnp.stack([offset, spread * (1 - lengths[1] * means[1]), *means, *squares])


def make_step(sizes: Sizes, members: int, x: Array, y: Array) -> Callable[[], None]:
    """One step of every member on tasks x[tasks, points] and y[tasks, points], in one compiled call."""
    jax.config.update("jax_enable_x64", True)
    generator = np.random.default_rng(0)
    basis, readings = basis_of(x, sizes.knots), y.astype(np.float32)
    weights = initial_weights(sizes, basis.shape[-1])
    noises = [{k: generator.standard_normal((members, *w.shape), np.float32) for k, w in weights.items()}]
    noises = jax.device_put([*noises, jax.tree.map(np.negative, noises[0])])
    state = {k: np.stack([[w, 0 * w + 0.003, *[0 * w] * 4]] * members) for k, w in weights.items()}

    def train(state: Tree, noise: Tree, basis: Array, y: Array) -> Any:
        drawn = jax.tree.map(lambda s, n: s[0] + s[1] * n, state, noise)
        return jax.tree.map(update, state, jax.grad(lambda w: loss(sizes, w, basis, y))(drawn), noise)

    compiled = jax.jit(jax.vmap(train), donate_argnums=0)

    def step() -> None:
        nonlocal state
        tasks = generator.integers(len(x), size=(members, sizes.batch))
        rows = basis[tasks, : sizes.rows].reshape(members, -1, basis.shape[-1])
        noises.reverse()
        state = jax.block_until_ready(
            compiled(state, noises[0], rows, readings[tasks, : sizes.rows].reshape(members, -1))
        )

    return step
