"""The papers' models and metrics, and the study that trains and judges them."""

from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
# The file that stands in the folder of a corpus that could not be read, and says why.
MISSING_CORPUS_NOTE = "missing.txt"
# A folder of links to the files that a stage has read, so that DVC notices when one changes. If a
# linked file has gone, DVC's error names this folder, whose name then tells the user what to do.
SOURCE_LINKS = Path("data", "links_safe_to_delete")
