"""A country's fertility rate over fifty years, from three of its readings.

The table is the World Bank's (World Development Indicators), as statsmodels ships it.
Needs statsmodels and matplotlib.
"""

import argparse

import banp
import banp.plot
from matplotlib import pyplot
from statsmodels.datasets import fertility

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, help="of training (default: banp's choice)")
parser.add_argument("--output", default="fertility.png")
options = parser.parse_args()

wide = fertility.load_pandas().data.rename(columns={"Country Name": "country"})
years = [name for name in wide if name.isdigit()]
table = wide.melt("country", years, "year", "births per woman").dropna().astype({"year": int})

new = table.country.isin(["Brazil", "Finland", "Kenya", "Thailand"])
model = banp.train(
    table[~new],
    task="country",
    x="year",
    y="births per woman",
    positive="births per woman",
    steps=options.steps,
)

truth = table[new]
known = truth.year.isin([1962, 1980, 2005])
scores = model.evaluate(truth[~known], context=truth[known])
print(f"RMSE with no readings: {model.evaluate(truth, sizes=[0])['rmse']:.2f}")
print(f"RMSE with three readings: {scores['rmse']:.2f}")
print(f"90% intervals cover: {scores['coverage_90']:.0%}")

figure, axes = pyplot.subplots(1, 4, figsize=(13, 3.2), sharey=True, layout="constrained")
for ax, country in zip(axes, truth.country.unique(), strict=True):
    banp.plot.predictions(model, truth[known], truth, task=country, ax=ax).set_title(country)
axes[0].legend()
figure.savefig(options.output)
