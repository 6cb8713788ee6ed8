# The whole pipeline on a model-written sample with simulated gaze. Its scores are no results.
# docs/settings.md explains every key.

format: 2
sample: true

compute: {device: auto, jobs: null, threads: 1, scheduler: null}

vectors:
  wide: {format: spacy, dimensions: 64, length: 6}
  narrow: {format: spacy, dimensions: 24, length: 5}

corpora:
  gaze:
    sample: {files: [data/own/simulated_gaze.csv], simulated: true}
    unseen: {files: [data/own/simulated_gaze_unseen.csv], simulated: true, test: [0, null]}
  compression:
    sample: {files: [data/own/compression.tsv]}
    sample_again: {files: [data/own/compression.tsv], experiments: []}  # plays the large corpus
  paraphrase:
    sample: {files: [data/own/paraphrase.csv]}
  supertags:
    sample: {files: [data/own/supertags.txt], format: staggered}

ezreader:
  news: {files: [data/own/news.txt]}
  readers: 10
  seed: 0
  language_model: null
  max_words: 100
  max_ms: 2000
  validation_every: 10
  schilling: false
  parameters: {}

saliency:
  seeds: [0]
  repeats: {sample: 2}
  model: {hidden: 16, layers: 1, heads: 2, dropout: 0.1}
  relative_loss: true
  pretraining:
    epochs: 4
    patience: null
    batch_size: 16
    batch_tokens: 2048
    learning_rate: 1.0e-2
    schedule: one_cycle
    clip: 1.0
    precision: float32  # of the whole study, and so given only here
  finetuning:
    epochs: 4
    patience: null
    batch_size: 16
    batch_tokens: 2048
    learning_rate: 1.0e-2
    schedule: one_cycle
    clip: 1.0

reading_time:
  seeds: [0, 1, 2]
  lexicon: 2000
  repeats: {sample: 2}
  model: {hidden: 16, dropout: 0.1}
  training:
    epochs: 4
    patience: null
    batch_size: 16
    batch_tokens: 2048
    learning_rate: 1.0e-2
    schedule: one_cycle
    clip: 1.0

joint:
  mean_one: false
  tsm_learning_rate: 1.0e-3

compression:
  seeds: [0, 1, 2]
  conditions: [baseline, no_fixation, random_init, weight_swap, frozen, ours, shuffled, uniform, length, oracle]
  model: {hidden: 16, layers: 1, attention: 96, dropout: 0.1}
  training:
    epochs: 5
    patience: null
    batch_size: 16
    batch_tokens: 2048
    learning_rate: 2.5e-2
    schedule: constant
    clip: 1.0

dose:
  corpus: sample
  seeds: [0]
  flipped: [0.1, 0.5]
  model: {hidden: 16, layers: 1, attention: 96, dropout: 0.1}
  training:
    epochs: 5
    patience: null
    batch_size: 16
    batch_tokens: 2048
    learning_rate: 2.5e-2
    schedule: constant
    clip: 1.0

few_shot: null  # its encoder would be downloaded

paraphrase:
  seeds: [0, 1]
  conditions: [baseline, no_fixation, random_init, weight_swap, frozen, ours, shuffled]
  model: {hidden: 32, vocabulary: 100, tuned_words: 100, dropout: 0.1}
  training:
    epochs: 4
    patience: null
    batch_size: 16
    batch_tokens: 2048
    learning_rate: 1.0e-2
    schedule: one_cycle
    clip: 1.0
  beams: [1, 3]

backbones: null  # they would be downloaded

multitask:
  seeds: [0, 1]
  conditions:
    - baseline
    - multitask_first_pass
    - multitask_regression
    - cascaded_first_pass
    - cascaded_regression
    - cascaded_shuffled
    - cascaded_no_gaze
    - cascaded_length
  gaze: [sample]
  supertags: sample
  model: {hidden: 16, layers: 2, dropout: 0.1}
  training:
    epochs: 4
    patience: null
    batch_size: 16
    batch_tokens: 2048
    learning_rate: 2.0e-2
    schedule: constant
    clip: 1.0

follow_ups:
  large_corpus:
    task: compression
    corpus: sample_again
    seeds: [0, 1, 2]
    conditions: [no_fixation, ours]
    model: {hidden: 16, layers: 2, attention: 8, dropout: 0.1}
    training: {epochs: 3, patience: null, batch_size: 16, batch_tokens: 2048, learning_rate: 2.0e-2, schedule: constant, clip: 1.0}
    last_pass:
      corpus: sample
      training: {epochs: 2, patience: null, batch_size: 16, batch_tokens: 2048, learning_rate: 1.0e-3, schedule: one_cycle, clip: 1.0}
  no_bypass: {task: compression, corpus: sample, conditions: [no_fixation, ours], seeds: [0, 1], model: {bypass: false}}

audit: null  # its encoder and tasks would be downloaded

scan_paths:
  corpora:
    sample:
      - files: [data/own/sentiment_simulated_fixations.csv]
        columns: {reader: Participant_ID, text: Text_ID, position: Word_ID, duration: Fixation_Duration}
  together: [sample]
  steps: 50
  scarce: {trials: [10, 100], steps: [20]}
  seeds: [0, 1]

sentiment:
  corpus: {files: [data/own/sentiment.csv, data/own/sentiment_simulated_fixations.csv]}
  seeds: [0, 1]
  folds: 3

evaluation:
  resamples: 500
