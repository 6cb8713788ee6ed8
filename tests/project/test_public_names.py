"""The public names of the released manual can still be imported from `gazenlp`."""

import gazenlp

RELEASED_NAMES = """TSM GuidedAttention InputError Parameters compress fit measures paraphrase
    piece_features plot_scan_path saliency scan_paths score_gaze simulate trials""".split()


def test_the_released_names_stay():
    assert set(RELEASED_NAMES) <= set(gazenlp.__all__)


def test_each_public_name_gives_the_function_or_class_of_that_name():
    for name in gazenlp.__all__:
        assert getattr(gazenlp, name).__name__ == name
