"""Controls a new pendulum by model-predictive control, after ten transitions.

Pendulums differ in their gravity, friction and motor. banp learns the family from sixty of them. Then it
sees ten random transitions of a new one, and must hold it at an angle. The same controller with the true
dynamics is the yardstick.
"""

import argparse
from collections.abc import Callable

import banp
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Simulator = Callable[[Array], Array]  # from plans [sequences, steps, (angle, speed, torque)] to their states
STEP, HORIZON, MOST_TORQUE, GOAL = 0.1, 12, 8.0, 2.0


def new_pendulum(rng: np.random.Generator) -> Array:
    """Gravity over length, friction, and the motor's gain."""
    return np.array([rng.uniform(2, 12), rng.uniform(0.1, 1.5), rng.uniform(1, 4)])


def change(pendulum: Array, x: Array) -> Array:
    """Of the angle and the speed in one step, from x[..., (angle, speed, torque)]."""
    angle, speed, torque = np.moveaxis(x, -1, 0)
    gain = STEP * (pendulum[2] * torque - pendulum[0] * np.sin(angle) - pendulum[1] * speed)
    return np.stack([STEP * (speed + gain), gain], axis=-1)


def transitions(pendulum: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    x = rng.uniform([-1.5, -8, -MOST_TORQUE], [4, 8, MOST_TORQUE], (count, 3))
    return x, rng.normal(change(pendulum, x), [0.001, 0.01])


def true_simulator(pendulum: Array) -> Simulator:
    def simulate(plans: Array) -> Array:
        state, states = plans[:, 0, :2], []
        for torque in plans[..., 2].T:
            state = state + change(pendulum, np.c_[state, torque])
            states.append(state)
        return np.stack(states, axis=1)[None]

    return simulate


def learned_simulator(posterior: banp.Posterior) -> Simulator:
    """Every plan meets the same four drawn pendulums."""
    return lambda plans: posterior.rollout(plans, change={"y1": "x1", "y2": "x2"}, draws=4).states


def cost(states: Array, torques: Array) -> Array:
    total: Array = ((states[..., 0] - GOAL) ** 2 + 0.05 * states[..., 1] ** 2 + 0.005 * torques**2).sum(
        axis=-1
    )
    return total


def improve(plan: Array, state: Array, simulate: Simulator, rng: np.random.Generator) -> Array:
    """The cross-entropy method: try random torques about the plan, and keep the mean of the best."""
    for spread in (2, 0.8, 0.3):
        torques = np.clip(rng.normal(plan, spread, (128, HORIZON)), -MOST_TORQUE, MOST_TORQUE)
        plans = np.concatenate([np.broadcast_to(state, (*torques.shape, 2)), torques[..., None]], axis=-1)
        plan = torques[np.argsort(cost(simulate(plans), torques).mean(axis=0))[:12]].mean(axis=0)
    return plan


def control(pendulum: Array, simulate: Simulator) -> float:
    """The cost of forty steps from hanging at rest."""
    rng, state, plan, total = np.random.default_rng(0), np.zeros(2), np.zeros(HORIZON), 0.0
    for _ in range(40):
        plan = improve(plan, state, simulate, rng)
        state = state + change(pendulum, np.r_[state, plan[0]])
        total += float(cost(state[None], plan[:1]))
        plan = np.r_[plan[1:], plan[-1]]
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pendulums", type=int, default=8, help="how many new ones to control")
    rng, costs = np.random.default_rng(1), []
    x, y = zip(*(transitions(new_pendulum(rng), 40, rng) for _ in range(60)), strict=True)
    model = banp.train(x=list(x), y=list(y))
    for _ in range(parser.parse_args().pendulums):
        pendulum, posterior = new_pendulum(rng), model.posterior()
        posterior.add(*transitions(pendulum, 10, rng))
        simulators = (
            true_simulator(pendulum),
            learned_simulator(posterior),
            learned_simulator(model.posterior()),
        )
        costs.append([control(pendulum, simulate) for simulate in simulators])
    labels = ("the true dynamics", "banp after ten transitions", "banp before any")
    for label, mean in zip(labels, np.mean(costs, axis=0), strict=True):
        print(f"cost with {label}: {mean:.2f}")


if __name__ == "__main__":
    main()
