#!/bin/sh
# What the notebooks need beyond Colab's own packages. It has not been tried there.
set -e
cd "$(dirname "$0")/.."
pip install --quiet --editable ".[vectors]" sacrebleu seaborn scikit-learn tabulate ipywidgets statsmodels
python -m spacy download en_core_web_lg
