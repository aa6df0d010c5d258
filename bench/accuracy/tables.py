"""The tables, and the models that a statistician would fit to them.

They come from R packages at run time, and their help pages (`?lme4::sleepstudy`) credit their sources.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Table:
    """banp is told only `task`, `x`, `y` and `out_of`. The rest is for the peers."""

    source: str  # PACKAGE::NAME
    task: str
    x: str  # names between spaces; GPBoost's process runs along the first
    y: str
    lme4: str  # the formula's right side, whose fixed part GPBoost shares
    mgcv: str = ""
    log: bool = False  # the peers fit log y
    family: Literal["gaussian", "binomial", "negative binomial"] = "gaussian"
    out_of: str = ""  # the column of a binomial's trials
    contexts: tuple[int, ...] = (1, 2, 4)  # how many rows a new task shows

    @property
    def name(self) -> str:
        return self.source.partition("::")[2]

    @property
    def inputs(self) -> list[str]:
        return self.x.split()

    @property
    def discrete(self) -> bool:
        return self.family != "gaussian"


# fmt: off
TABLES = [
    Table("lme4::sleepstudy", "Subject", "Days", "Reaction",
          "Days + (Days | Subject)",
          "s(Days, k=5) + s(Subject, bs='re') + s(Days, Subject, bs='fs', k=5)"),
    Table("nlme::Orthodont", "Subject", "age Sex", "distance",
          "age * Sex + (I(age - 11) | Subject)",
          "Sex + s(age, by=Sex, k=3) + s(age, Subject, bs='fs', k=3)",
          contexts=(1, 2, 3)),
    Table("nlme::Oxboys", "Subject", "age", "height",
          "poly(age, 4) + (age + I(age^2) | Subject)",
          "s(age, k=6) + s(Subject, bs='re') + s(age, Subject, bs='fs', k=5)"),
    Table("nlme::BodyWeight", "Rat", "Time Diet", "weight",
          "Time * Diet + (scale(Time) | Rat)",
          "Diet + s(Time, by=Diet, k=5) + s(Rat, bs='re') + s(Time, Rat, bs='fs', k=5)", log=True),
    Table("nlme::Soybean", "Plot", "Time Variety Year", "weight",
          "ns(Time, 4) * (Variety + Year) + Variety:Year + (scale(Time) | Plot)",
          "Variety * Year + s(Time, by=Year, k=6) + Variety:Time"
          " + s(Plot, bs='re') + s(Time, Plot, bs='fs', k=4)", log=True),
    Table("nlme::Milk", "Cow", "Time Diet", "protein",
          "bs(Time, knots=c(3, 6, 12), degree=2) + Diet + (ns(Time, 3) | Cow)",
          "Diet + s(Time) + s(Cow, bs='re') + s(Time, Cow, bs='fs', k=5)", contexts=(1, 3, 8)),
    Table("nlme::Ovary", "Mare", "Time", "follicles",
          "sin(2 * pi * Time) + cos(2 * pi * Time) + (sin(2 * pi * Time) + cos(2 * pi * Time) | Mare)",
          "s(Time) + s(Mare, bs='re') + s(Time, Mare, bs='fs', k=8)", contexts=(1, 3, 8)),
    Table("nlme::Dialyzer", "Subject", "pressure QB", "rate",
          "poly(pressure, 4) * QB + (pressure + I(pressure^2) | Subject)",
          "QB + s(pressure, by=QB, k=7) + s(Subject, bs='re') + s(pressure, Subject, bs='fs', k=4)"),
    Table("nlme::MathAchieve", "School", "SES Minority Sex MEANSES", "MathAch",
          "SES * (MEANSES + Minority) + Sex + (SES | School)",
          "s(SES) + s(MEANSES) + SES:Minority + Minority + Sex"
          " + s(School, bs='re') + s(SES, School, bs='re')", contexts=(2, 5, 12)),
    Table("MASS::Sitka", "tree", "Time treat", "size",
          "ns(Time, 3) * treat + (scale(Time) | tree)",
          "treat + s(Time, by=treat, k=5) + s(tree, bs='re') + s(Time, tree, bs='fs', k=3)",
          contexts=(1, 2, 3)),
    Table("survival::pbcseq", "id", "day age sex trt", "bili",
          "ns(day, 2) + age + sex + trt + (ns(day, 2) | id)",
          "s(day) + s(age) + sex + trt + s(id, bs='re') + s(day, id, bs='re')", log=True),
    Table("lme4::VerbAgg", "id", "item btype situ mode Anger Gender", "r2",
          "scale(Anger) + Gender + btype + situ + mode + (1 | id) + (1 | item)",
          family="binomial", contexts=(1, 3, 8)),
    Table("MASS::bacteria", "ID", "week trt", "y",
          "trt + I(week > 2) + (1 | ID)", family="binomial", contexts=(1, 2, 3)),
    Table("lme4::cbpp", "herd", "period", "incidence",
          "period + (1 | herd)", family="binomial", out_of="size", contexts=(1, 2, 3)),
    Table("MASS::epil", "subject", "period trt base age", "y",
          "log(base / 4) * trt + scale(log(age)) + I(period == 4) + (1 | subject)",
          family="negative binomial", contexts=(1, 2, 3)),
    Table("lme4::grouseticks", "BROOD", "HEIGHT YEAR", "TICKS",
          "YEAR + scale(HEIGHT) + (1 | BROOD)", family="negative binomial", contexts=(1, 2, 3)),
]
# fmt: on
