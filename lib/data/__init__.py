"""The study's corpora: their settings, their preparation, and the prepared data."""
