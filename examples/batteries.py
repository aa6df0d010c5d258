"""Writes the made-up battery cells of docs/tutorial.md into the current folder.

cells.csv has whole lives to train on. new.csv has the first cycles of three other cells, and later.csv what
became of them. faulty.csv is one of the three again, with a sensor that sticks.
"""

import math
import random
from pathlib import Path

CYCLES = range(0, 1201, 40)
SEEN = 8  # readings of a new cell


def cell(name: str, generator: random.Random) -> list[str]:
    """Capacity fades as a square root at first, then falls off a knee. Heat shortens the life."""
    celsius = generator.choice([25, 35, 45])
    life = generator.lognormvariate(math.log(1000 - 15 * (celsius - 25)), 0.2)
    start, early = generator.gauss(1, 0.005), generator.uniform(0.45, 0.55)
    rows = []
    for cycle in CYCLES:
        age = cycle / life
        capacity = start * 0.8 ** (early * age**0.6 + (1 - early) * age**2.5)
        rows.append(f"{name},{celsius},{cycle},{capacity + generator.gauss(0, 0.002):.4f}")
    return rows


def write(path: str, rows: list[str]) -> None:
    Path(path).write_text("\n".join(["cell,celsius,cycle,capacity", *rows, ""]))


def main() -> None:
    generator = random.Random(1)
    write("cells.csv", [row for index in range(120) for row in cell(f"old{index}", generator)])
    new = [cell(name, generator) for name in "ABC"]
    write("new.csv", [row for rows in new for row in rows[:SEEN]])
    write("later.csv", [row for rows in new for row in rows[SEEN:]])
    stuck = new[0][SEEN - 1].rpartition(",")[2]
    later = [f"{row.rpartition(',')[0]},{stuck}" for row in new[0][SEEN : SEEN + 5]]
    write("faulty.csv", new[0][:SEEN] + later)


if __name__ == "__main__":
    main()
