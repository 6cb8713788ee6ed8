# Written by benchmarks/fitting.py, from Luke and Christianson 2018, The Provo Corpus: A large eye-tracking corpus with predictability norms, Behavior Research Methods 50.
# E-Z Reader fitted to 31 texts (1542 words), with 7 held out. Readers: 84.
#         start  fitted
# alpha1    115    79.9
# alpha2    2.2    5.56
# M1        125     138
# psi         7    10.9
# lambda   0.25   0.436
# p_fail   0.01   0.216
# Root mean square error of the words' means on the held-out texts:
#             before  after  mean
# first_pass    76.9   36.4  75.8
# total         76.8   57.1   103
# p_fix        0.253  0.115 0.212
alpha1: 79.92
alpha2: 5.558
p_fail: 0.2162
M1: 138.2
psi: 10.94
lambda: 0.4365
