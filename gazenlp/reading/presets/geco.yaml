# Written by benchmarks/fitting.py, from Cop, Dirix, Drieghe and Duyck 2017, Presenting GECO, Behavior Research Methods 49.
# E-Z Reader fitted to 65 texts (6066 words), with 82 held out. Readers: 14.
#         start  fitted
# alpha1    115    51.1
# alpha2    2.2    2.69
# M1        125     138
# psi         7      12
# lambda   0.25   0.594
# p_fail   0.01    0.17
# Root mean square error of the words' means on the held-out texts:
#             before  after  mean
# first_pass     110     73  79.8
# total          104   92.8   100
# p_fix        0.312  0.167 0.249
alpha1: 51.08
alpha2: 2.688
p_fail: 0.1697
M1: 138.4
psi: 12.03
lambda: 0.5941
