"""Finding and reading corpora and word vectors: what `gazenlp check` and the study share."""
