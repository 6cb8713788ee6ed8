# The study on real corpora, with models narrow enough for two cores. docs/settings.md explains
# every key. pipelines/paper has the papers' own sizes, and pipelines/demo a small sample.
# Use no YAML aliases here: `dvc exp run -S` cannot change a shared value in one place alone.

format: 2
sample: false

compute:
  device: auto
  jobs: null
  threads: 1
  scheduler: null

vectors:
  wide: {format: spacy, dimensions: 300, length: 8}
  narrow: {format: spacy, dimensions: 50, length: 7}

corpora:
  gaze:
    provo: {source: provo}
    geco: {source: geco}
    ucl: {source: ucl, test: [0, null]}
    zuco: {source: zuco, test: [0, null], optional: true}
  compression:
    google: {source: google_eval, test: [0, 1000], validation: [1000, 2000], train: [2000, 10000]}
    google_200k:
      skip: false  # true leaves out its download and its training
      source: google_eval
      test: [0, 1000]
      validation: [1000, 2000]
      train: {source: google_train}
      experiments: []  # only follow-ups use it
    broadcast_1:
      source: broadcast
      annotator: 1
      train: [0, 31]
      validation: [31, 34]
      test: [34, 50]
      experiments: [multitask]
    broadcast_2:
      source: broadcast
      annotator: 2
      train: [0, 31]
      validation: [31, 34]
      test: [34, 50]
      experiments: [multitask]
    broadcast_3:
      source: broadcast
      annotator: 3
      train: [0, 31]
      validation: [31, 34]
      test: [34, 50]
      experiments: [multitask]
  paraphrase:
    quora_50k:
      source: quora
      ids: [216675, 380346]
      listed_ids: true  # only the 60,000 in gazenlp/corpora/quora_ids.txt.gz, whichever copy is read
      train: [0, 50000]
      validation: [50000, 56000]
      test: [56000, 60000]
  supertags:
    pmb:
      train: {source: pmb_train}
      validation: {source: pmb_dev}

ezreader:
  news: {source: cnn_1000}
  readers: 10
  seed: 0
  language_model: null
  max_words: 100
  max_ms: 2000
  validation_every: 20
  schilling: true
  parameters: {}

saliency:
  seeds: [0, 1, 2]
  repeats: {provo: 6, geco: 1}
  model: {hidden: 128, layers: 4, heads: 4, dropout: 0.2}
  relative_loss: true
  pretraining:
    epochs: 2
    patience: 3
    batch_size: 32
    batch_tokens: 2048
    learning_rate: 1.0e-3
    schedule: one_cycle
    clip: 1.0
    precision: float32  # of the whole study, and so given only here
  finetuning:
    epochs: 6
    patience: 3
    batch_size: 32
    batch_tokens: 2048
    learning_rate: 5.0e-4
    schedule: one_cycle
    clip: 1.0

reading_time:
  seeds: [0, 1, 2]
  lexicon: 30000
  repeats: {provo: 3, geco: 1}
  fixations: {provo: {source: provo_fixations}, ucl: {source: ucl}}
  language_model: distilbert/distilgpt2
  model: {hidden: 64, dropout: 0.2}
  training:
    epochs: 16
    patience: null
    batch_size: 32
    batch_tokens: 2048
    learning_rate: 5.0e-3
    schedule: one_cycle
    clip: 1.0

joint:
  mean_one: false
  tsm_learning_rate: 1.0e-4

compression:
  seeds: [0, 1, 2, 3, 4, 5]
  conditions: [baseline, no_fixation, random_init, weight_swap, frozen, ours, ours_one_rate, shuffled, uniform, length, oracle]
  model: {hidden: 128, layers: 3, attention: 32, dropout: 0.3}
  training:
    epochs: 5
    patience: 3
    batch_size: 32
    batch_tokens: 2048
    learning_rate: 3.0e-3
    schedule: one_cycle
    clip: 1.0

dose:
  corpus: google
  seeds: [0, 1, 2]
  flipped: [0, 0.1, 0.2, 0.35, 0.5]
  model: {hidden: 64, layers: 2, attention: 32, dropout: 0.2}
  training:
    epochs: 5
    patience: 3
    batch_size: 32
    batch_tokens: 2048
    learning_rate: 3.0e-3
    schedule: one_cycle
    clip: 1.0

few_shot:
  corpus: google
  seeds: [0, 1, 2, 3, 4]
  encoder: sentence-transformers/all-MiniLM-L6-v2
  pairs: 500
  head_learning_rate: 1.0e-3
  training:
    epochs: 5
    patience: null
    batch_size: 16
    batch_tokens: 2048
    learning_rate: 1.5e-4
    schedule: one_cycle
    clip: 1.0

paraphrase:
  seeds: [0, 1, 2]
  conditions: [baseline, no_fixation, random_init, weight_swap, frozen, ours, shuffled, uniform]
  seeds_by_condition:
    no_fixation: [0, 1, 2, 3, 4, 5]
    frozen: [0, 1, 2, 3, 4, 5]
    ours: [0, 1, 2, 3, 4, 5]
  model: {hidden: 256, vocabulary: 3000, tuned_words: 300, dropout: 0.1}
  training:
    epochs: 3
    patience: 3
    batch_size: 64
    batch_tokens: 2048
    learning_rate: 2.5e-3
    schedule: one_cycle
    clip: 1.0
  beams: [1, 4]

backbones:
  seed: 0
  conditions: [no_fixation, ours]
  compression:
    model:
      backbone: sentence-transformers/all-MiniLM-L6-v2
      rank: 32
      head: {hidden: 128, layers: 1, attention: 32, dropout: 0.1}
    trunk:
      pairs: {google_200k: 14000, google: 2000}
      training: {epochs: 5, patience: null, batch_size: 32, batch_tokens: 2048, learning_rate: 1.5e-3, schedule: one_cycle, clip: 1.0}
    last_pass:
      pairs: {google: 8000}
      training: {epochs: 1, patience: null, batch_size: 32, batch_tokens: 2048, learning_rate: 4.0e-4, schedule: one_cycle, clip: 1.0}
  paraphrase:
    model: {backbone: google/flan-t5-small, rank: 8}
    trunk:
      pairs: {quora_50k: 10000}
      training: {epochs: 2, patience: null, batch_size: 32, batch_tokens: 2048, learning_rate: 2.5e-3, schedule: one_cycle, clip: 1.0}
    last_pass:
      pairs: {quora_50k: 2000}
      training: {epochs: 1, patience: null, batch_size: 32, batch_tokens: 2048, learning_rate: 3.0e-4, schedule: one_cycle, clip: 1.0}

multitask:
  seeds: [0, 1, 2, 3, 4, 5, 6, 7]
  conditions:
    - baseline
    - multitask_first_pass
    - multitask_regression
    - cascaded_first_pass
    - cascaded_regression
    - cascaded_shuffled
    - cascaded_no_gaze
    - cascaded_length
  gaze: [provo, geco]
  held_out_readers: 2
  supertags: pmb
  folds_by_corpus: {broadcast_1: 3, broadcast_2: 3, broadcast_3: 3}
  model: {hidden: 50, layers: 3, dropout: 0.1}
  training:
    epochs: 15
    patience: null
    batch_size: 16
    batch_tokens: 2048
    learning_rate: 4.0e-3
    schedule: one_cycle
    clip: 1.0
  training_by_corpus:
    google:
      epochs: 8
      patience: null
      batch_size: 32
      batch_tokens: 2048
      learning_rate: 6.0e-3
      schedule: one_cycle
      clip: 1.0

follow_ups:  # docs/methods.md has the plan
  large_corpus:
    task: compression
    corpus: google_200k
    conditions: [baseline, no_fixation, frozen, ours]
    seeds: [0, 1, 2]
    seeds_by_condition: {no_fixation: [0, 1, 2, 3, 4, 5], ours: [0, 1, 2, 3, 4, 5]}
    pairs: [[ours, no_fixation], [ours, baseline], [ours, frozen], [frozen, no_fixation], [no_fixation, baseline]]
    model: {dropout: 0.15}
    training: {epochs: 3, patience: 3, batch_size: 64, batch_tokens: 2048, learning_rate: 2.5e-3, schedule: one_cycle, clip: 1.0}
    last_pass:
      corpus: google
      training: {epochs: 3, patience: 3, batch_size: 32, batch_tokens: 2048, learning_rate: 4.0e-4, schedule: one_cycle, clip: 1.0}
  no_bypass:
    task: compression
    corpus: google
    conditions: [no_fixation, uniform, frozen, ours]
    seeds: [0, 1, 2, 3, 4, 5]
    model: {bypass: false}
  mean_one:
    task: compression
    corpus: google
    conditions: [no_fixation, ours]
    seeds: [0, 1, 2, 3, 4, 5]
    mean_one: true
  mean_one_paraphrase:
    task: paraphrase
    corpus: quora_50k
    conditions: [no_fixation, ours]
    seeds: [0, 1, 2, 3, 4, 5]
    mean_one: true
  long_paraphrase:
    task: paraphrase
    corpus: quora_50k
    conditions: [no_fixation, ours]
    seeds: [0, 1, 2]
    training: {epochs: 20, patience: 2, batch_size: 64, batch_tokens: 2048, learning_rate: 1.0e-3, schedule: constant, clip: 1.0}
  long_multitask:
    task: multitask
    corpus: google
    conditions: [baseline, cascaded_first_pass, cascaded_no_gaze, cascaded_shuffled]
    seeds: [0, 1, 2, 3, 4, 5, 6, 7]
    training: {epochs: 30, patience: null, batch_size: 32, batch_tokens: 2048, learning_rate: 6.0e-3, schedule: one_cycle, clip: 1.0}
  paper_model:
    task: compression
    corpus: google_200k
    conditions: [no_fixation, frozen, ours, shuffled, hinted]
    seeds: [0, 1, 2]
    seeds_by_condition: {no_fixation: [0, 1, 2, 3, 4, 5], ours: [0, 1, 2, 3, 4, 5]}
    pairs: [[ours, no_fixation], [ours, frozen], [frozen, no_fixation], [frozen, shuffled], [hinted, no_fixation]]
    model: {dropout: 0.15, bypass: false}
    training: {epochs: 3, patience: 3, batch_size: 64, batch_tokens: 2048, learning_rate: 2.5e-3, schedule: one_cycle, clip: 1.0}
    last_pass:
      corpus: google
      training: {epochs: 3, patience: 3, batch_size: 32, batch_tokens: 2048, learning_rate: 4.0e-4, schedule: one_cycle, clip: 1.0}
    test_reliance: true
  paper_paraphraser:
    task: paraphrase
    corpus: quora_50k
    conditions: [no_fixation, ours, shuffled]
    seeds: [0, 1, 2]
    pairs: [[ours, no_fixation], [ours, shuffled]]
    model: {form: paper, tuned_words: null}
    training: {epochs: 6, patience: 3, batch_size: 64, batch_tokens: 2048, learning_rate: 2.5e-3, schedule: one_cycle, clip: 1.0}
  single_task:
    task: multitask
    corpus: google
    conditions: [baseline, cascaded_first_pass, compression_only]
    seeds: [0, 1, 2, 3, 4, 5, 6, 7]
    pairs: [[cascaded_first_pass, compression_only], [compression_only, baseline]]
  one_layer:
    task: compression
    corpus: google_200k
    conditions: [one_layer, baseline, no_fixation]
    seeds: [0, 1, 2]
    pairs: [[baseline, one_layer], [no_fixation, one_layer]]
    model: {dropout: 0.15}
    training: {epochs: 3, patience: 3, batch_size: 64, batch_tokens: 2048, learning_rate: 2.5e-3, schedule: one_cycle, clip: 1.0}
    last_pass:
      corpus: google
      training: {epochs: 3, patience: 3, batch_size: 32, batch_tokens: 2048, learning_rate: 4.0e-4, schedule: one_cycle, clip: 1.0}
  full_width:
    skip: true  # we have not run it; see docs/methods.md
    task: compression
    corpus: google
    conditions: [no_fixation, ours]
    seeds: [0, 1, 2]
    model: {hidden: 1024, attention: 1024, dropout: 0.1, bypass: false}
    training: {epochs: 6, patience: 3, batch_size: 32, batch_tokens: 2048, learning_rate: 1.0e-4, schedule: constant, clip: 5.0}

scan_paths:
  corpora:
    provo: [{source: provo_fixations}, {source: provo}]
    ucl: [{source: ucl}]
  together: [provo, ucl, ucl]  # UCL has half as many readers and fixations
  steps: 2000
  scarce: {trials: [10, 30, 100, 300, 1000, 3000], steps: [10, 30, 100, 300, 1000]}
  seeds: [0, 1, 2, 3, 4]

sentiment:
  corpus: {source: sentiment}
  seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
  folds: 10

evaluation:
  resamples: 2000

audit:
  tasks: [cwi, ewt, wnut17, sst2, cola]
  test_size: 5000
  design: {encoder: sentence-transformers/all-MiniLM-L6-v2, seeds: 16, train_size: 750}
  encoders: {cola: distilbert/distilbert-base-uncased}
