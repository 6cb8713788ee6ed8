"""The papers' networks. They take word vectors and know nothing of files or vocabularies."""
