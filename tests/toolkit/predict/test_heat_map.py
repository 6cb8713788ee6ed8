"""The heat map of reading times, as a page and in a notebook."""

import io
import os
import re
import subprocess
import sys

from helpers import ROOT

import gazenlp
from gazenlp.cli import main

TEXT = "After a long debate, the council approved a controversial bridge. None came."


def page_of(write, text):
    text_file = write("a.txt", text)
    page = text_file.with_suffix(".html")
    assert main(["saliency", str(text_file), "--html", str(page)]) == 0
    return page.read_text(encoding="utf-8")


def paragraphs(page):
    """Return the text of each paragraph of a heat map."""
    return [" ".join(re.findall(r">([^<]*)</span>", part)) for part in page.split("<p>")[1:]]


def test_the_heat_map_keeps_paragraphs(write, monkeypatch):
    text = "\nOne here.\nTwo\nhere.\n\n\nThree here."
    page = page_of(write, text)
    assert paragraphs(page) == ["One here. Two here.", "Three here."]
    assert paragraphs(gazenlp.saliency(text)._repr_html_()) == paragraphs(page)
    assert 'name="viewport"' in page
    assert page.count('tabindex="0"') == 6
    assert "≥ 450 ms" in page
    assert paragraphs(page_of(write, "One. Two.\nThree.")) == ["One. Two.", "Three."]

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    from_stdin = write("b.html", "")
    main(["saliency", "-", "--html", str(from_stdin)])
    assert from_stdin.read_text(encoding="utf-8") == page


def test_the_page_is_whole_when_the_output_is_cut_short_and_torch_is_not_loaded(write):
    text_file = write("long.txt", f"{TEXT}\n" * 2000)
    page = text_file.with_suffix(".html")
    python = [sys.executable, "-X", "importtime"]  # it lists each import on standard error
    command = [*python, "-m", "gazenlp", "saliency", text_file, "--html", page]
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    done = subprocess.run(command, stdout=writing_end, stderr=subprocess.PIPE, text=True, cwd=ROOT)
    os.close(writing_end)
    assert done.returncode == 141
    assert "wordfreq" in done.stderr
    assert "torch" not in done.stderr
    assert page.read_text(encoding="utf-8").count("<span") == 24_000
