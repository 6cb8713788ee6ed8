"""A message names a flag in the command, and a keyword in Python."""

import pytest

from gazenlp.arguments import argument, running_command


@pytest.mark.parametrize(
    ("name", "value", "flag", "keyword"),
    [
        ("language_model", None, "--language-model", "language_model="),
        ("clean", True, "--clean", "clean=True"),
        ("language", "de", "--language de", 'language="de"'),
        ("exclude", {"correct": 0}, "--exclude correct=0", 'exclude={"correct": 0}'),
        ("columns", {"text": "item"}, "--column text=item", 'columns={"text": "item"}'),
    ],
)
def test_an_argument_is_named_as_the_user_would_type_it(name, value, flag, keyword):
    with running_command():
        assert argument(name, value) == flag
    assert argument(name, value) == keyword
