"""Training a model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from ._data import is_given, take_roles, training_data
from ._errors import warn
from ._families import Generator, wrap_generator
from ._library import OUT, c, fill, text
from ._model import Model
from ._progress import ProgressOption, display, reporting, training_relay
from ._settings import train_options
from ._types import Companions, FilePath, Names, Points, Setting, Table


def train(
    data: Table | None = None,
    *,
    task: str | ArrayLike | None = None,
    x: Names | Points | None = None,
    y: Names | Points | None = None,
    group: str | ArrayLike | None = None,
    categorical: Names = (),
    positive: Names = (),
    bounded: Mapping[str, tuple[float, float]] | None = None,
    binary: Names = (),
    count: Names = (),
    continuous: Names = (),
    out_of: Companions | None = None,
    exposure: Companions | None = None,
    noise: Companions | None = None,
    censored: Companions | None = None,
    events: Mapping[str, str] | None = None,
    infusion: str | None = None,
    interval: str | None = None,
    family: str | Generator | None = None,
    points: int = 64,
    start_from: Model | None = None,
    checkpoint: FilePath | None = None,
    resume: bool = False,
    threads: int = 0,
    progress: ProgressOption = None,
    **settings: Setting | Names,
) -> Model:
    """Learns a model from related tasks.

    Args:
        data: A table with a row for each point. `task`, `x`, `y` and `group` then name its columns.
        task: A column, or several that name a task together. Without a table, each row's task. Without
            either, x[t] and y[t] are the points of task t.
        x: The inputs: numbers, categories or dates, which may have blanks; [] for none.
        y: The outputs: numbers, or two values such as booleans or "yes" and "no". A reading may be blank, or
            a limit such as "<0.1" or `below(0.1)`.
        group: Tasks that belong together, such as a litter, inform each other and are held out together.
        categorical: Inputs whose numbers are codes.
        positive: Outputs that are never negative.
        bounded: Outputs with a least and a greatest value.
        binary: Outputs of two values, such as 1 and 2. Those of 0 and 1 or of two words need no mention.
        count: Outputs that count events. Unless told, training decides whether whole numbers do.
        continuous: Outputs that are measurements, though all are whole numbers.
        out_of: {"y": "n"} says that y counts successes out of n trials. Without a table, give n's values.
        exposure: In the same way, the time, area or other amount over which y counts events.
        noise: In the same way, the known standard error of each reading.
        censored: In the same way, a column that is 1 where the reading is below y, −1 where above, or 0.
        events: {"dose": "time"} says that the amounts in dose act on a task from their row's time on.
        infusion: A column with the rate at which each amount is given.
        interval: A column that, unless blank, says that the amount has long been given so often.
        family: In place of data, fresh tasks at every step: the name of a built-in family, or a function
            (rng, points) -> (x, y) that draws one task from a numpy Generator.
        points: How many points that function is asked for.
        start_from: A model to go on from, with its columns and sizes. Categories may be new.
        checkpoint: A file that keeps the state of training, also at Ctrl-C, until training is over.
        resume: Go on from the checkpoint, if it exists.
        threads: 0 for all usable cores. The model does not depend on it.
        progress: Whether to show a bar (by default, in a terminal or a notebook), or a function to call.
            The bar is followed by the model's `summary`.
        **settings: The command's options, such as seed, steps, aggregator or preset; see `settings()`.
    """
    if resume and checkpoint is None:
        raise ValueError("resume=True needs the checkpoint= to go on from")
    roles = take_roles(
        settings,
        task=task,
        x=x,
        y=y,
        group=group,
        categorical=categorical,
        positive=positive,
        bounded=bounded,
        binary=binary,
        count=count,
        continuous=continuous,
        out_of=out_of,
        exposure=exposure,
        noise=noise,
        censored=censored,
        events=events,
        infusion=infusion,
        interval=interval,
    )
    options = train_options(settings, threads)
    fill(options, from_=start_from and start_from._pointer, checkpoint=checkpoint, resume=resume)
    has_rows = any(part is not None for part in (data, task, x, y, group))
    if family is None and not has_rows and text(options.settings.preset):
        family = text(c.banp_paper_cell_find(text(options.settings.preset), OUT).family)
    if family is not None and (has_rows or any(map(is_given, roles.values()))):
        raise TypeError("train on a table or on a family, not on both")
    known = start_from._schema if start_from else None
    tasks = training_data(data, roles, options.settings, known) if family is None else None
    with reporting(progress) as report, training_relay(report) as user:
        fill(options, progress=c.relay_training, user=user)
        model = Model(
            c.banp_train(tasks, options, OUT) if family is None else fit_family(family, points, options)
        )
    if stream := display(progress):
        print(model.summary, file=stream)
    if checkpoint is not None:
        Path(checkpoint).unlink(missing_ok=True)
    if skipped := c.banp_model_get_facts(model._pointer).recoveries:
        warn(f"steps skipped because their loss was not finite: {skipped}; a lower rate may help")
    return model


def fit_family(family: str | Generator, points: int, options: Any) -> Any:
    if isinstance(family, str):
        return c.banp_train_generated(c.banp_family_find(family, OUT).generator, options, OUT)
    generator, relay = wrap_generator(family, points)
    with relay:
        return c.banp_train_generated(generator, options, OUT)
