"""Trained models on a user's text: reading times, saliency, and the heat map."""
