"""E-Z Reader 10.2 (Reichle et al.), the model of eye movements in reading."""
