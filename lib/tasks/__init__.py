"""The experiments of the two papers.

saliency.py, compression.py and paraphrase.py are the tasks of Sood et al., and multitask.py is that
of Klerke et al. Each has its section of params.yaml, its loss, its jobs and its comparisons.
ablation.py and adaptation.py combine Sood et al.'s tasks. The other modules hold what tasks share.
"""
