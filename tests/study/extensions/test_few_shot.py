"""A pretrained encoder with few pairs. A tiny one in a folder stands in for that of the hub."""

from toys import few_shot_job, run_job, toy_backbone


def test_a_few_pairs_are_enough_to_learn_from_an_oracle(random_labels, tmp_path):
    encoder = toy_backbone(tmp_path / "encoder", "compression")

    def accuracy(condition):
        job = few_shot_job(random_labels, encoder, condition, epochs=4)
        result, _ = run_job(job, tmp_path / condition)
        return result["scores"]["accuracy"]

    assert accuracy("oracle") > 99
    assert accuracy("no_gaze") < 60
