"""Scores. They take predictions and references, and know nothing of models.

The toolkit imports these same files as `gazenlp.metrics`, which is a link to this folder.
"""
