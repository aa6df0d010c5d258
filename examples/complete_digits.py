"""Image completion: a digit is a task, and its pixels are the points.

The images are those of Alpaydin and Kaynak (1998), as scikit-learn ships them.
Needs scikit-learn and matplotlib.
"""

import argparse

import banp
import numpy as np
from matplotlib import pyplot
from sklearn.datasets import load_digits

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, help="of training (default: banp's choice)")
parser.add_argument("--output", default="digits.png")
options = parser.parse_args()

images = load_digits().data  # [1797, 64], from 0 to 16
pixels = np.argwhere(np.ones((8, 8)))  # [64, 2]: row and column
unseen, training = images[:8], images[8:]
model = banp.train(x=[pixels] * len(training), y=training, steps=options.steps)

rng = np.random.default_rng(0)
figure, axes = pyplot.subplots(4, len(unseen), figsize=(10, 5.2), layout="constrained")
errors = []
for column, image in zip(axes.T, unseen, strict=True):
    shown = rng.permutation(64) < 24
    prediction = model.posterior(pixels[shown], image[shown]).predict(pixels)
    guesses = model.posterior().predict(pixels).mean[:, 0], prediction.mean[:, 0]
    errors.append([np.mean((guess - image)[~shown] ** 2) for guess in guesses])
    panels = {
        "truth": image,
        "shown": np.where(shown, image, np.nan),
        "mean": prediction.mean,
        "std": prediction.std,
    }
    for ax, (name, values) in zip(column, panels.items(), strict=True):
        ax.imshow(values.reshape(8, 8), cmap="Greys", vmin=0, vmax=8 if name == "std" else 16)
        ax.set(xticks=[], yticks=[], facecolor="lightsteelblue", ylabel=name if ax in axes[:, 0] else "")
figure.savefig(options.output)

before, after = np.sqrt(np.mean(errors, axis=0))
print(f"RMSE of the hidden pixels with none shown: {before:.2f}")
print(f"RMSE of the hidden pixels with 24 shown: {after:.2f}")
