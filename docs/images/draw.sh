#!/bin/sh
# Trains three small models and draws the pictures of this directory, in about a minute.
# Usage: docs/images/draw.sh [BANP]
set -eu
images=$(dirname "$0")
banp=${1:-build/banp}
models=$(mktemp -d)
trap 'rm -r "$models"' EXIT

# The two models of `fork` differ only in their aggregator, and have about equal numbers of parameters.
"$banp" train --family fork --aggregator ba --encoder 64,64 --encoder-variance 64,64 --quiet -o "$models/ba"
"$banp" train --family fork --aggregator ma --encoder 100,100 --quiet -o "$models/ma"
"$banp" train --family sine --aggregator ba --quiet -o "$models/sine"

compare() {
    "$banp" plot "$models/ba" "$models/ma" --labels "Bayesian aggregation,Mean aggregation" "$@"
}
compare --family fork --tasks 1 --sizes 6 --seed 4 -o "$images/ba-ma.svg"
compare --family fork --kind scores -o "$images/scores.svg"
compare --family fork --kind calibration -o "$images/calibration.svg"
compare --kind training -o "$images/training.svg"
"$banp" plot "$models/sine" --family sine --tasks 3 --sizes 1,2,5 -o "$images/predictions.svg"
