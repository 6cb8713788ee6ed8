"""`Job` and `Run`, where the first release had them."""

from .jobs import Job
from .store import Run

__all__ = ["Job", "Run"]
