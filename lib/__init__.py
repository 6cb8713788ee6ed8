"""The papers' models and metrics, and the study that trains and judges them."""

from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
