# One stage for each notebook. pipelines/demo and pipelines/paper link to this file.
# A stage that runs again reads its finished runs from results/runs/, and trains only what is new.
# It depends on the parts of lib that its notebook imports; tests/test_layout.py checks the lists.
stages:
  corpora:
    cmd: python -m lib.stage 01_corpora
    deps: [
      notebooks/01_corpora.ipynb, data/own,
      lib/corpora, lib/data, lib/errors.py, lib/params.py, lib/pipeline.py, lib/preparation.py,
      lib/stage.py, lib/training, lib/ezreader/columns.py, lib/ezreader/inputs.py,
      lib/ezreader/kernel.py, lib/ezreader/measures.py, lib/ezreader/parameters.py,
      lib/ezreader/passage.py, lib/ezreader/recording.py, lib/metrics/comparisons.py,
      lib/metrics/intervals.py, lib/metrics/paraphrase.py, lib/metrics/saliency.py,
      lib/models/layers.py, lib/models/trees.py, lib/report/gaze.py, lib/report/markdown.py,
      lib/report/plots.py, lib/report/results.py, lib/report/study.py, lib/report/wording.py,
      lib/tasks/baselines.py,
    ]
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
    deps: [
      notebooks/02_ezreader.ipynb, data/own,
      lib/corpora, lib/data, lib/errors.py, lib/ezreader, lib/params.py, lib/pipeline.py,
      lib/preparation.py, lib/stage.py, lib/training, lib/metrics/comparisons.py,
      lib/metrics/intervals.py, lib/models/layers.py, lib/report/markdown.py, lib/report/plots.py,
      lib/report/published.csv, lib/report/results.py, lib/report/study.py, lib/report/wording.py,
      lib/tools/scan_path.py,
    ]
    params: [vectors.wide, ezreader]
    outs:
      - data/prepared/ezreader
      - data/links_safe_to_delete/ezreader: {cache: false}
      - results/ezreader: *kept

  saliency:
    cmd: python -m lib.stage 03_saliency
    deps: [
      notebooks/03_saliency.ipynb, data/prepared/gaze, data/prepared/ezreader,
      lib/corpora, lib/data, lib/errors.py, lib/lesson.py, lib/metrics, lib/params.py,
      lib/pipeline.py, lib/preparation.py, lib/stage.py, lib/training, lib/ezreader/columns.py,
      lib/ezreader/inputs.py, lib/ezreader/kernel.py, lib/ezreader/measures.py,
      lib/ezreader/parameters.py, lib/ezreader/passage.py, lib/ezreader/recording.py,
      lib/models/layers.py, lib/models/trees.py, lib/models/tsm.py, lib/report/diagrams.py,
      lib/report/gaze.py, lib/report/markdown.py, lib/report/plots.py, lib/report/results.py,
      lib/report/scoring.py, lib/report/study.py, lib/report/wording.py, lib/tasks/baselines.py,
      lib/tasks/saliency.py,
    ]
    params: [saliency]
    outs:
      - results/runs/saliency: *kept
      - results/saliency: *kept

  reading_time:
    cmd: python -m lib.stage 11_reading_time
    deps: [
      notebooks/11_reading_time.ipynb, data/prepared/gaze,
      lib/corpora, lib/data, lib/errors.py, lib/ezreader, lib/lesson.py, lib/params.py,
      lib/pipeline.py, lib/preparation.py, lib/stage.py, lib/training, lib/metrics/comparisons.py,
      lib/metrics/intervals.py, lib/metrics/saliency.py, lib/models/attention.py,
      lib/models/first_reading_time.py, lib/models/layers.py, lib/models/reading_time.py,
      lib/models/trees.py, lib/models/tsm.py, lib/report/gaze.py, lib/report/markdown.py,
      lib/report/plots.py, lib/report/results.py, lib/report/study.py, lib/report/wording.py,
      lib/tasks/baselines.py, lib/tasks/reading_time.py, lib/tools/heat_map.py,
      lib/tools/modules.py, lib/tools/reading_time.py, lib/tools/tokens.py, lib/tools/weights.py,
    ]
    params: [vectors.narrow, corpora.gaze, saliency.repeats, reading_time]
    outs:
      - data/prepared/reading_time
      - data/links_safe_to_delete/reading_time: {cache: false}
      - results/runs/reading_time: *kept
      - results/reading_time: *kept

  compression:
    cmd: python -m lib.stage 04_compression
    deps: [
      notebooks/04_compression.ipynb, data/prepared/compression, results/runs/saliency,
      lib/corpora, lib/data, lib/errors.py, lib/lesson.py, lib/metrics, lib/params.py,
      lib/pipeline.py, lib/preparation.py, lib/stage.py, lib/training, lib/ezreader/columns.py,
      lib/ezreader/inputs.py, lib/ezreader/kernel.py, lib/ezreader/measures.py,
      lib/ezreader/parameters.py, lib/ezreader/passage.py, lib/ezreader/recording.py,
      lib/models/attention.py, lib/models/beam_search.py, lib/models/compressor.py,
      lib/models/layers.py, lib/models/paraphraser.py, lib/models/trees.py, lib/models/tsm.py,
      lib/report/attention_maps.py, lib/report/diagrams.py, lib/report/markdown.py,
      lib/report/plots.py, lib/report/results.py, lib/report/scoring.py, lib/report/study.py,
      lib/report/wording.py, lib/tasks/baselines.py, lib/tasks/compression.py,
      lib/tasks/decoding.py, lib/tasks/guidance.py, lib/tasks/joint.py, lib/tasks/saliency.py,
      lib/tasks/tagging.py, lib/tools/modules.py, lib/tools/tokens.py, lib/tools/weights.py,
    ]
    params: [corpora.compression, joint,
      compression.seeds, compression.conditions, compression.model, compression.training]
    outs:
      - results/runs/compression: *kept
      - results/compression: *kept

  large_corpus:
    cmd: python -m lib.stage 13_large_corpus
    deps: [
      notebooks/13_large_corpus.ipynb, data/prepared/compression, results/runs/saliency,
      lib/data, lib/errors.py, lib/metrics, lib/params.py, lib/pipeline.py, lib/stage.py,
      lib/training, lib/corpora/gaze.py, lib/corpora/origins.py, lib/corpora/settings.py,
      lib/corpora/sources.py, lib/corpora/sources.yaml, lib/corpora/vector_files.py,
      lib/corpora/vectors.py, lib/ezreader/parameters.py, lib/models/attention.py,
      lib/models/compressor.py, lib/models/layers.py, lib/models/trees.py, lib/models/tsm.py,
      lib/report/diagrams.py, lib/report/markdown.py, lib/report/plots.py, lib/report/published.csv,
      lib/report/results.py, lib/report/scoring.py, lib/report/study.py, lib/report/wording.py,
      lib/tasks/baselines.py, lib/tasks/compression.py, lib/tasks/guidance.py, lib/tasks/joint.py,
      lib/tasks/large_corpus.py, lib/tasks/saliency.py, lib/tasks/tagging.py,
    ]
    params: [corpora.compression, joint, compression.large_corpus]
    outs:
      - results/runs/large_corpus: *kept
      - results/large_corpus: *kept

  dose:
    cmd: python -m lib.stage 14_dose
    deps: [
      notebooks/14_dose.ipynb, data/prepared/compression, results/runs/saliency,
      lib/data, lib/errors.py, lib/metrics, lib/params.py, lib/pipeline.py, lib/stage.py,
      lib/training, lib/corpora/gaze.py, lib/corpora/origins.py, lib/corpora/settings.py,
      lib/corpora/sources.py, lib/corpora/sources.yaml, lib/corpora/vector_files.py,
      lib/corpora/vectors.py, lib/ezreader/parameters.py, lib/models/attention.py,
      lib/models/compressor.py, lib/models/layers.py, lib/models/trees.py, lib/models/tsm.py,
      lib/report/markdown.py, lib/report/plots.py, lib/report/published.csv,
      lib/report/questions.py, lib/report/results.py, lib/report/scoring.py, lib/report/study.py,
      lib/report/wording.py, lib/tasks/baselines.py, lib/tasks/compression.py, lib/tasks/dose.py,
      lib/tasks/guidance.py, lib/tasks/joint.py, lib/tasks/saliency.py, lib/tasks/tagging.py,
    ]
    params: [dose, evaluation]
    outs:
      - results/runs/dose: *kept
      - results/dose: *kept

  few_shot:
    cmd: python -m lib.stage 04e_few_shot
    deps: [
      notebooks/04e_few_shot.ipynb, data/prepared/compression, results/runs/saliency,
      lib/data, lib/errors.py, lib/metrics, lib/params.py, lib/pipeline.py, lib/stage.py,
      lib/training, lib/corpora/gaze.py, lib/corpora/origins.py, lib/corpora/settings.py,
      lib/corpora/sources.py, lib/corpora/sources.yaml, lib/corpora/vector_files.py,
      lib/corpora/vectors.py, lib/ezreader/parameters.py, lib/models/attention.py,
      lib/models/compressor.py, lib/models/layers.py, lib/models/pretrained.py, lib/models/trees.py,
      lib/models/tsm.py, lib/report/markdown.py, lib/report/plots.py, lib/report/published.csv,
      lib/report/questions.py, lib/report/results.py, lib/report/scoring.py, lib/report/study.py,
      lib/report/wording.py, lib/tasks/baselines.py, lib/tasks/few_shot.py, lib/tasks/guidance.py,
      lib/tasks/joint.py, lib/tasks/saliency.py, lib/tasks/tagging.py,
    ]
    params: [few_shot, evaluation]
    outs:
      - results/runs/few_shot: *kept
      - results/few_shot: *kept

  paraphrase:
    cmd: python -m lib.stage 05_paraphrase
    deps: [
      notebooks/05_paraphrase.ipynb, data/prepared/paraphrase, results/runs/saliency,
      lib/corpora, lib/data, lib/errors.py, lib/lesson.py, lib/metrics, lib/params.py,
      lib/pipeline.py, lib/preparation.py, lib/stage.py, lib/training, lib/ezreader/columns.py,
      lib/ezreader/inputs.py, lib/ezreader/kernel.py, lib/ezreader/measures.py,
      lib/ezreader/parameters.py, lib/ezreader/passage.py, lib/ezreader/recording.py,
      lib/models/attention.py, lib/models/beam_search.py, lib/models/layers.py,
      lib/models/paraphraser.py, lib/models/trees.py, lib/models/tsm.py,
      lib/report/attention_maps.py, lib/report/diagrams.py, lib/report/markdown.py,
      lib/report/plots.py, lib/report/results.py, lib/report/scoring.py, lib/report/study.py,
      lib/report/wording.py, lib/tasks/baselines.py, lib/tasks/decoding.py, lib/tasks/guidance.py,
      lib/tasks/joint.py, lib/tasks/paraphrase.py, lib/tasks/saliency.py,
    ]
    params: [corpora.paraphrase, joint, paraphrase]
    outs:
      - results/runs/paraphrase: *kept
      - results/paraphrase: *kept

  signals:
    cmd: python -m lib.stage 04c_signals
    deps: [
      notebooks/04c_signals.ipynb, data/prepared/compression, data/prepared/paraphrase,
      results/runs/saliency, results/runs/compression, results/paraphrase,
      lib/corpora, lib/data, lib/errors.py, lib/ezreader, lib/lesson.py, lib/metrics, lib/params.py,
      lib/pipeline.py, lib/preparation.py, lib/stage.py, lib/training, lib/models/attention.py,
      lib/models/beam_search.py, lib/models/compressor.py, lib/models/layers.py,
      lib/models/paraphraser.py, lib/models/trees.py, lib/models/tsm.py, lib/report/plots.py,
      lib/report/results.py, lib/report/scoring.py, lib/report/signals.py, lib/report/study.py,
      lib/report/wording.py, lib/tasks/baselines.py, lib/tasks/compression.py,
      lib/tasks/decoding.py, lib/tasks/guidance.py, lib/tasks/joint.py, lib/tasks/paraphrase.py,
      lib/tasks/saliency.py, lib/tasks/tagging.py, lib/tools/modules.py, lib/tools/tokens.py,
      lib/tools/weights.py,
    ]
    params: [sample]
    outs:
      - results/signals: *kept

  adaptation:
    cmd: python -m lib.stage 15_adaptation
    deps: [
      notebooks/15_adaptation.ipynb, data/prepared/gaze, data/prepared/compression,
      data/prepared/paraphrase, results/runs/saliency, results/runs/compression,
      results/runs/paraphrase, results/paraphrase,
      lib/data, lib/errors.py, lib/metrics, lib/params.py, lib/pipeline.py, lib/stage.py,
      lib/training, lib/corpora/gaze.py, lib/corpora/origins.py, lib/corpora/settings.py,
      lib/corpora/sources.py, lib/corpora/sources.yaml, lib/corpora/vector_files.py,
      lib/corpora/vectors.py, lib/ezreader/parameters.py, lib/models/attention.py,
      lib/models/beam_search.py, lib/models/compressor.py, lib/models/layers.py,
      lib/models/paraphraser.py, lib/models/trees.py, lib/models/tsm.py,
      lib/report/attention_maps.py, lib/report/gaze.py, lib/report/markdown.py, lib/report/plots.py,
      lib/report/results.py, lib/report/scoring.py, lib/report/study.py, lib/report/wording.py,
      lib/tasks/adaptation.py, lib/tasks/baselines.py, lib/tasks/compression.py,
      lib/tasks/decoding.py, lib/tasks/guidance.py, lib/tasks/joint.py, lib/tasks/paraphrase.py,
      lib/tasks/saliency.py, lib/tasks/tagging.py, lib/tools/modules.py, lib/tools/tokens.py,
      lib/tools/weights.py,
    ]
    params: [corpora.compression, corpora.paraphrase, joint, paraphrase,
      compression.seeds, compression.conditions, compression.model, compression.training]
    outs:
      - results/runs/adaptation: *kept
      - results/adaptation: *kept

  backbones:
    cmd: python -m lib.stage 16_backbones
    deps: [
      notebooks/16_backbones.ipynb, data/prepared/compression, data/prepared/paraphrase,
      results/runs/saliency,
      lib/data, lib/errors.py, lib/metrics, lib/params.py, lib/pipeline.py, lib/stage.py,
      lib/training, lib/corpora/gaze.py, lib/corpora/origins.py, lib/corpora/settings.py,
      lib/corpora/sources.py, lib/corpora/sources.yaml, lib/corpora/vector_files.py,
      lib/corpora/vectors.py, lib/ezreader/parameters.py, lib/models/attention.py,
      lib/models/compressor.py, lib/models/layers.py, lib/models/pretrained.py, lib/models/trees.py,
      lib/models/tsm.py, lib/report/markdown.py, lib/report/plots.py, lib/report/results.py,
      lib/report/scoring.py, lib/report/study.py, lib/report/wording.py, lib/tasks/backbones.py,
      lib/tasks/baselines.py, lib/tasks/compression.py, lib/tasks/guidance.py, lib/tasks/joint.py,
      lib/tasks/saliency.py, lib/tasks/tagging.py,
    ]
    params: [joint, backbones]
    outs:
      - results/runs/backbones: *kept
      - results/backbones: *kept

  multitask:
    cmd: python -m lib.stage 06_multitask
    deps: [
      notebooks/06_multitask.ipynb, data/prepared/gaze, data/prepared/compression,
      data/prepared/supertags,
      lib/corpora, lib/data, lib/errors.py, lib/lesson.py, lib/params.py, lib/pipeline.py,
      lib/preparation.py, lib/stage.py, lib/training, lib/ezreader/columns.py,
      lib/ezreader/inputs.py, lib/ezreader/kernel.py, lib/ezreader/measures.py,
      lib/ezreader/parameters.py, lib/ezreader/passage.py, lib/ezreader/recording.py,
      lib/metrics/comparisons.py, lib/metrics/compression.py, lib/metrics/intervals.py,
      lib/metrics/paraphrase.py, lib/models/layers.py, lib/models/tagger.py, lib/report/diagrams.py,
      lib/report/markdown.py, lib/report/plots.py, lib/report/published.csv, lib/report/results.py,
      lib/report/scoring.py, lib/report/study.py, lib/report/wording.py, lib/tasks/folds.py,
      lib/tasks/gaze_labels.py, lib/tasks/multitask.py, lib/tasks/tagging.py,
    ]
    params: [corpora.compression, multitask]
    outs:
      - results/runs/multitask: *kept
      - results/multitask: *kept

  sentiment:
    cmd: python -m lib.stage 18_sentiment
    deps: [
      notebooks/18_sentiment.ipynb, data/own, results/runs/saliency,
      lib/corpora, lib/data, lib/errors.py, lib/lesson.py, lib/metrics, lib/params.py,
      lib/pipeline.py, lib/preparation.py, lib/stage.py, lib/training, lib/ezreader/columns.py,
      lib/ezreader/inputs.py, lib/ezreader/kernel.py, lib/ezreader/measures.py,
      lib/ezreader/parameters.py, lib/ezreader/passage.py, lib/ezreader/recording.py,
      lib/models/layers.py, lib/models/trees.py, lib/models/tsm.py, lib/report/gaze.py,
      lib/report/markdown.py, lib/report/plots.py, lib/report/published.csv,
      lib/report/questions.py, lib/report/results.py, lib/report/scoring.py, lib/report/study.py,
      lib/report/wording.py, lib/tasks/baselines.py, lib/tasks/guidance.py, lib/tasks/saliency.py,
      lib/tasks/sentiment.py,
    ]
    params: [sample, vectors.wide, sentiment, evaluation]
    outs:
      - data/prepared/sentiment
      - data/links_safe_to_delete/sentiment: {cache: false}
      - results/runs/sentiment: *kept
      - results/sentiment: *kept

  evaluation:
    cmd: python -m lib.stage 07_evaluation
    deps: [
      notebooks/07_evaluation.ipynb, results/saliency, results/reading_time, results/compression,
      results/large_corpus, results/paraphrase, results/adaptation, results/multitask,
      results/sentiment, results/signals, results/dose, results/few_shot,
      lib/data, lib/errors.py, lib/metrics, lib/models, lib/params.py, lib/pipeline.py,
      lib/stage.py, lib/training, lib/corpora/gaze.py, lib/corpora/origins.py,
      lib/corpora/settings.py, lib/corpora/sources.py, lib/corpora/sources.yaml,
      lib/corpora/vector_files.py, lib/corpora/vectors.py, lib/ezreader/parameters.py,
      lib/report/evaluation.py, lib/report/markdown.py, lib/report/plots.py,
      lib/report/published.csv, lib/report/questions.py, lib/report/results.py,
      lib/report/rivals.py, lib/report/study.py, lib/report/wording.py, lib/tasks/baselines.py,
      lib/tasks/compression.py, lib/tasks/decoding.py, lib/tasks/folds.py, lib/tasks/gaze_labels.py,
      lib/tasks/guidance.py, lib/tasks/joint.py, lib/tasks/multitask.py, lib/tasks/paraphrase.py,
      lib/tasks/saliency.py, lib/tasks/tagging.py,
    ]
    params: [sample, evaluation]
    outs:
      - results/metrics.csv: *kept
      - results/evaluation: *kept
    metrics:
      - results/summary.json: *kept
