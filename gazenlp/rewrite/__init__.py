"""Rewriting raw text: `compress` shortens sentences, and `paraphrase` rewords questions."""
