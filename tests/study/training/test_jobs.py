"""How a job gets the checkpoints of the jobs that it starts from."""

import pytest

from lib.training.jobs import Job


@pytest.mark.parametrize("sequence", [list, tuple])
def test_every_parent_is_replaced_by_its_checkpoint(sequence):
    parent = Job(print, {})
    job = Job(print, {"starts": [sequence([parent, 2])]})

    assert job.parents == [parent]
    assert job.resolved(lambda parent: "checkpoint") == {"starts": [sequence(["checkpoint", 2])]}
