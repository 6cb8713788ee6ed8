"""The papers' models and metrics, and the study that trains and judges them."""

from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
NOTE = "missing.txt"  # in place of a corpus that could not be had
LINKS = Path("data", "links_safe_to_delete")  # DVC names this path if a linked file has gone
