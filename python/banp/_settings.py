"""Training settings by name."""

import functools
from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

from ._library import c, fill, text
from ._tables import listed


def settings() -> dict[str, str]:
    """The settings that `train` takes as keywords, each with its values and what it does."""
    return dict(described())


@functools.cache
def described() -> dict[str, str]:
    found = takewhile(bool, map(c.banp_setting_at, count()))
    return {text(setting.name): f"{text(setting.value)}: {text(setting.help)}" for setting in found}


def train_options(chosen: Mapping[str, Any], threads: int) -> Any:
    """A banp_train_options. The settings are applied in the library's order, which puts a preset first."""
    known = described()
    for name in chosen.keys() - known.keys():
        raise TypeError(f"there is no setting '{name}'; there are: {', '.join(known)}")
    options = fill(c.banp_train_defaults(), threads=threads)
    for name in known:
        if (value := chosen.get(name)) is not None:
            c.banp_settings_set(options.settings, name, ",".join(listed(value)))
    return options
