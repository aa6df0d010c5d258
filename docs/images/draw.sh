#!/bin/sh
# Trains a few small models and draws the pictures of this directory. It also prints the tutorial's output.
# Usage: docs/images/draw.sh [BANP]
set -eu
images=$(cd "$(dirname "$0")" && pwd)
PATH="$(cd "$(dirname "${1:-build/banp}")" && pwd):$PATH"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

banp generate sine --tasks 100 --points 20 -o sines.csv
banp train sines.csv --task task --x x --y y --quiet -o full
banp train sines.csv --task task --x x --y y --aggregator ba --quiet -o ba
banp plot full --family sine --tasks 3 --sizes 1,2,5 -o "$images/predictions.svg"
banp plot full ba --kind scores --family sine -o "$images/scores.svg"

# The two models of `fork` differ only in their aggregator, and have about equal numbers of parameters.
banp train --family fork --aggregator ba --encoder 64,64 --encoder-variance 64,64 --quiet -o ba
banp train --family fork --aggregator ma --encoder 100,100 --quiet -o ma
banp plot ba ma --labels "Bayesian aggregation,Mean aggregation" --family fork --tasks 1 --sizes 6 --seed 4 \
    -o "$images/ba-ma.svg"

ln -s "$images/../../examples" examples
sh -ec "$(awk '/^```/ { inside = $0 == "```sh"; next } inside' "$images/../tutorial.md")"
cp build/tutorial/cells.svg "$images/tutorial-cells.svg"
cp build/tutorial/longer.svg "$images/tutorial-longer.svg"
