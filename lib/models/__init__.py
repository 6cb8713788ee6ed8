"""The papers' networks. They take word vectors and know nothing of files or vocabularies.

Import them as `gazenlp.models`, which is a link to this folder, so that each class has one name.
Throughout, u is the papers' saliency: each token's share of the time spent reading its sentence.
"""
