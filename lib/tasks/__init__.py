"""Each model joined to its data: how it is built, trained and applied."""
