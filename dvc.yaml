# A stage runs one notebook. pipelines/demo and pipelines/paper link to this file.
# A stage that runs again reads its finished runs from results/runs/, and trains only what is new.
# So each simply depends on both packages, and with them on the shipped weights.
stages:
  corpora:
    cmd: python -m lib.stage 01_corpora
    deps: [notebooks/01_corpora.ipynb, lib, gazenlp, data/own]
    params: [sample, vectors, corpora]
    outs:
      - data/prepared/gaze
      - data/prepared/compression
      - data/prepared/paraphrase
      - data/prepared/supertags
      - data/links_safe_to_delete/corpora: {cache: false}
      - results/corpora: &kept {cache: false, persist: true}

  ezreader:
    cmd: python -m lib.stage 02_ezreader
    deps: [notebooks/02_ezreader.ipynb, lib, gazenlp, data/own]
    params: [vectors.wide, ezreader]
    outs:
      - data/prepared/ezreader
      - data/links_safe_to_delete/ezreader: {cache: false}
      - results/ezreader: *kept

  saliency:
    cmd: python -m lib.stage 03_saliency
    deps: [notebooks/03_saliency.ipynb, lib, gazenlp, data/prepared/gaze, data/prepared/ezreader]
    params: [saliency, evaluation]
    outs:
      - results/runs/saliency: *kept
      - results/saliency: *kept

  compression:
    cmd: python -m lib.stage 04_compression
    deps: [notebooks/04_compression.ipynb, lib, gazenlp, data/prepared/compression, results/runs/saliency]
    params: [corpora.compression, joint, compression, evaluation]
    outs:
      - results/runs/compression: *kept
      - results/compression: *kept

  paraphrase:
    cmd: python -m lib.stage 05_paraphrase
    deps: [notebooks/05_paraphrase.ipynb, lib, gazenlp, data/prepared/paraphrase, results/runs/saliency]
    params: [corpora.paraphrase, joint, paraphrase, evaluation]
    outs:
      - results/runs/paraphrase: *kept
      - results/paraphrase: *kept

  multitask:
    cmd: python -m lib.stage 06_multitask
    deps: [notebooks/06_multitask.ipynb, lib, gazenlp,
      data/prepared/gaze, data/prepared/compression, data/prepared/supertags]
    params: [corpora.compression, multitask, evaluation]
    outs:
      - results/runs/multitask: *kept
      - results/multitask: *kept

  reading_time:
    cmd: python -m lib.stage 11_reading_time
    deps: [notebooks/11_reading_time.ipynb, lib, gazenlp, data/prepared/gaze]
    params: [vectors.narrow, corpora.gaze, saliency.repeats, reading_time]
    outs:
      - data/prepared/reading_time
      - data/links_safe_to_delete/reading_time: {cache: false}
      - results/runs/reading_time: *kept
      - results/reading_time: *kept

  scan_paths:
    cmd: python -m lib.stage 12_scan_paths
    deps: [notebooks/12_scan_paths.ipynb, lib, gazenlp, data/own]
    params: [sample, scan_paths]
    outs:
      - data/prepared/scan_paths
      - data/links_safe_to_delete/scan_paths: {cache: false}
      - results/runs/scan_paths: *kept
      - results/scan_paths: *kept

  large_corpus:  # and the follow-ups, whose records lie in results/runs/ under their own names
    cmd: python -m lib.stage 13_large_corpus
    deps: [notebooks/13_large_corpus.ipynb, lib, gazenlp, params.yaml,
      data/prepared/compression, results/compression, results/paraphrase, results/multitask]
    outs:
      - results/runs/large_corpus: *kept
      - results/large_corpus: *kept
      - results/follow_ups: *kept

  dose:
    cmd: python -m lib.stage 14_dose
    deps: [notebooks/14_dose.ipynb, lib, gazenlp, data/prepared/compression, data/prepared/paraphrase,
      results/runs/saliency, results/runs/compression, results/runs/paraphrase]
    params: [sample, dose, evaluation]
    outs:
      - results/runs/dose: *kept
      - results/dose: *kept
      - results/signals: *kept

  signals:  # the first half of that notebook
    cmd: cat results/signals/alone.csv
    deps: [results/signals]

  adaptation:
    cmd: python -m lib.stage 15_adaptation
    deps: [notebooks/15_adaptation.ipynb, lib, gazenlp, data/prepared/gaze,
      results/runs/saliency, results/runs/compression, results/runs/paraphrase]
    params: [corpora.compression, corpora.paraphrase, joint, compression, paraphrase, evaluation]
    outs:
      - results/runs/adaptation: *kept
      - results/adaptation: *kept

  backbones:
    cmd: python -m lib.stage 16_backbones
    deps: [notebooks/16_backbones.ipynb, lib, gazenlp,
      data/prepared/compression, data/prepared/paraphrase, results/runs/saliency]
    params: [joint, backbones, few_shot, evaluation]
    outs:
      - results/runs/backbones: *kept
      - results/runs/few_shot: *kept
      - results/backbones: *kept
      - results/few_shot: *kept

  few_shot:  # one half of that notebook
    cmd: ls results/few_shot
    deps: [results/few_shot]

  audit:
    cmd: python -m lib.stage 17_audit
    deps: [notebooks/17_audit.ipynb, lib, gazenlp]
    params: [sample, audit]
    outs:
      - data/prepared/audit
      - data/links_safe_to_delete/audit: {cache: false}
      - results/runs/audit: *kept
      - results/audit: *kept

  sentiment:
    cmd: python -m lib.stage 18_sentiment
    deps: [notebooks/18_sentiment.ipynb, lib, gazenlp, data/own, results/runs/saliency]
    params: [sample, vectors.wide, sentiment, evaluation]
    outs:
      - data/prepared/sentiment
      - data/links_safe_to_delete/sentiment: {cache: false}
      - results/runs/sentiment: *kept
      - results/sentiment: *kept

  evaluation:
    cmd: python -m lib.stage 07_evaluation
    deps: [notebooks/07_evaluation.ipynb, lib, gazenlp, results/saliency, results/reading_time,
      results/compression, results/large_corpus, results/follow_ups, results/paraphrase,
      results/adaptation, results/multitask, results/sentiment, results/signals, results/dose,
      results/backbones, results/few_shot, results/scan_paths, results/audit]
    params: [sample, evaluation]
    outs:
      - results/metrics.csv: *kept
      - results/evaluation: *kept
    metrics:
      - results/summary.json: *kept
