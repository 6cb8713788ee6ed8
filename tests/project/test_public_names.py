"""The names that the released manual shows stay."""

import gazenlp


def test_the_released_names_stay():
    released = """TSM GuidedAttention InputError Parameters compress fit measures paraphrase
        piece_features plot_scan_path saliency scan_paths score_gaze simulate trials""".split()
    assert set(released) <= set(gazenlp.__all__)
    assert all(getattr(gazenlp, name).__name__ == name for name in gazenlp.__all__)
