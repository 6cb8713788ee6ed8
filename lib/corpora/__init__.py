"""From the files of a corpus to a prepared dataset: one module for each kind of corpus."""
