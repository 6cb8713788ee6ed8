"""`compress` and `paraphrase`."""
