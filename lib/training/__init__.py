"""The training loop, and the bookkeeping that keeps a finished run from being trained again.

A *job* (jobs.py) is a call of a training function that is yet to be made. Its *key* (identity.py)
is a checksum of all that decides its result. The *store* (store.py) looks for a *record*
(records.py) with that key, and hands the job to a worker (workers.py) if there is none. The
training function calls the loop (loop.py). A finished job with its record is a *run*.
"""
