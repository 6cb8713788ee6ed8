"""One reader for each kind of table about reading, and the layouts of other people's files."""
