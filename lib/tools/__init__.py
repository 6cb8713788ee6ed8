"""The shipped models on raw text: what the commands and the public calls run."""
