# One stage for each notebook. pipelines/demo and pipelines/paper link to this file.
# Finished runs are cached in runs/, so a stage that runs again retrains only what has changed.
stages:
  corpora:
    cmd: python -m lib.stage 01_corpora
    deps: [notebooks/01_corpora.ipynb, lib, data/own]
    params: [sample, vectors, corpora]
    outs:
      - data/prepared/gaze
      - data/prepared/compression
      - data/prepared/paraphrase
      - data/prepared/supertags
      - results/corpora: {cache: false}

  ezreader:
    cmd: python -m lib.stage 02_ezreader
    deps: [notebooks/02_ezreader.ipynb, lib, data/own]
    params: [vectors.wide, ezreader]
    outs:
      - data/prepared/ezreader
      - results/ezreader: {cache: false}

  saliency:
    cmd: python -m lib.stage 03_saliency
    deps: [notebooks/03_saliency.ipynb, lib, data/prepared/gaze, data/prepared/ezreader]
    params: [saliency]
    outs:
      - models/saliency: {cache: false}  # small and in git, since three stages start from it
      - results/saliency: {cache: false}

  reading_time:
    cmd: python -m lib.stage 03b_reading_time
    deps: [notebooks/03b_reading_time.ipynb, lib, data/prepared/gaze]
    params: [vectors.narrow, reading_time]
    outs:
      - data/prepared/reading_time
      - models/reading_time
      - results/reading_time: {cache: false}

  compression:
    cmd: python -m lib.stage 04_compression
    deps: [notebooks/04_compression.ipynb, lib, data/prepared/compression, models/saliency]
    params: [corpora.compression, saliency.model, joint, compression]
    outs:
      - models/compression
      - models/adapted/compression: {cache: false}
      - results/compression: {cache: false}

  large_corpus:
    cmd: python -m lib.stage 04b_large_corpus
    deps: [notebooks/04b_large_corpus.ipynb, lib, data/prepared/compression, models/saliency]
    params: [corpora.compression, saliency.model, joint, compression]
    outs:
      - models/large_corpus
      - results/large_corpus: {cache: false}

  paraphrase:
    cmd: python -m lib.stage 05_paraphrase
    deps: [notebooks/05_paraphrase.ipynb, lib, data/prepared/paraphrase, models/saliency]
    params: [corpora.paraphrase, saliency.model, joint, paraphrase]
    outs:
      - models/paraphrase
      - models/adapted/paraphrase: {cache: false}
      - results/paraphrase: {cache: false}

  adaptation:
    cmd: python -m lib.stage 05b_adaptation
    deps:
      - notebooks/05b_adaptation.ipynb
      - lib
      - data/prepared/gaze
      - data/prepared/compression
      - data/prepared/paraphrase
      - models/saliency
      - models/adapted/compression
      - models/adapted/paraphrase
      - results/paraphrase
    params: [saliency.model, joint, compression, paraphrase]
    outs:
      - results/adaptation: {cache: false}

  multitask:
    cmd: python -m lib.stage 06_multitask
    deps:
      - notebooks/06_multitask.ipynb
      - lib
      - data/prepared/gaze
      - data/prepared/compression
      - data/prepared/supertags
    params: [corpora.compression, multitask]
    outs:
      - models/multitask
      - results/multitask: {cache: false}

  evaluation:
    cmd: python -m lib.stage 07_evaluation
    deps:
      - notebooks/07_evaluation.ipynb
      - lib
      - results/saliency
      - results/reading_time
      - results/compression
      - results/large_corpus
      - results/paraphrase
      - results/adaptation
      - results/multitask
    params: [evaluation]
    outs:
      - results/metrics.csv: {cache: false}
      - results/evaluation: {cache: false}
    metrics:
      - results/summary.json: {cache: false}
