"""The trained models that ship with the package, and running them on raw text."""
