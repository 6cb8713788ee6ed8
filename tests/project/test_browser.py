"""The course and the page in a real browser, as `make lab` and `make show` serve them."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import nbformat
import pytest
from helpers import ROOT

from benchmarks.browser import (
    HAS_CHROMIUM,
    PROJECTOR,
    chromium,
    click,
    elements,
    open_page,
    show_sentence,
    text_of,
    texts_of,
    type_text,
    until,
)

pytestmark = pytest.mark.skipif(
    not HAS_CHROMIUM, reason="chromium and chromedriver are not both on the PATH"
)
SERVER_FLAGS = """--config notebooks/jupyter_config.py --no-browser --allow-root --ip=127.0.0.1
    --expose-app-in-browser --LabApp.news_url=None --LabApp.extension_manager=readonly
    --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate""".split()

# A page whose sections are each taller than the window, and a notebook that links to one of them.
FILLER = "Some text.\n\n" * 100
LONG_PAGE = f"""# A long page

{FILLER}
## The plan's `second` step

See [the last section](#last-section).

{FILLER}
## Last section

{FILLER}"""
LINK_TO_SECTION = "[the step](../docs/long.md#the-plans-second-step)"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Return a folder with a copy of the notebooks and the manual, and the long page."""
    folder = tmp_path_factory.mktemp("course")
    for name in ("notebooks", "docs"):
        shutil.copytree(ROOT / name, folder / name)
    (folder / "docs" / "long.md").write_text(LONG_PAGE)
    notebook = nbformat.read(folder / "notebooks" / "00_tour.ipynb", 4)  # for its kernel's name
    notebook.cells[0].source = LINK_TO_SECTION
    del notebook.cells[1:]
    nbformat.write(notebook, folder / "notebooks" / "link.ipynb")
    return folder


@pytest.fixture(scope="module")
def address(course, tmp_path_factory):
    """Start JupyterLab without this user's settings, and yield its URL with {} for a notebook."""
    home = tmp_path_factory.mktemp("jupyter")
    variables = os.environ | {"JUPYTER_TOKEN": secrets.token_hex(), "PYTHONPATH": str(ROOT)}
    for kind in ("CONFIG", "DATA", "RUNTIME"):
        variables[f"JUPYTER_{kind}_DIR"] = str(home)
    command = [sys.executable, "-m", "jupyterlab", *SERVER_FLAGS]
    with subprocess.Popen(command, cwd=course, env=variables) as server:
        try:
            info_file = home / f"jpserver-{server.pid}.json"
            until(info_file.exists)
            until(lambda: info_file.read_text().endswith("}"))  # it is written in several parts
            info = json.loads(info_file.read_text())
            yield f"{info['url']}lab/tree/notebooks/{{}}?reset&token={info['token']}"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    with chromium() as driver:
        yield driver


@pytest.fixture
def other_server(tmp_path):
    """Yield the URL of a server that stands in for the internet."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def element(browser, selector):
    """Wait for an element that matches a CSS selector, and return the first."""
    return until(lambda: elements(browser, selector))[0]


def open_notebook(browser, address, name):
    """Open a notebook, and wait for its kernel."""
    browser.get(address.format(name))
    kernel_status = """const notebook = window.jupyterapp?.shell.currentWidget;
        return notebook?.sessionContext?.session?.kernel?.status"""
    until(lambda: browser.execute_script(kernel_status) == "idle")


def run_all(browser):
    """Run all cells of the open notebook, and check that none warns or fails."""
    browser.execute_script("""jupyterapp.commands.execute('notebook:run-all-cells')
        .finally(() => window.hasRun = true)""")
    until(lambda: browser.execute_script("return window.hasRun"))
    assert not elements(browser, ".jp-OutputArea [data-mime-type$=stderr]")


def heading_at_top(browser):
    """Return the heading that stands at the top of the open page of the manual, if one does."""
    script = """const page = document.querySelector('.jp-MarkdownViewer .jp-RenderedMarkdown');
        const pageTop = page.getBoundingClientRect().top;
        const isAtTop = heading => Math.abs(heading.getBoundingClientRect().top - pageTop) < 50;
        return [...page.querySelectorAll('h1, h2')].find(isAtTop)?.textContent.replace('¶', '')"""
    return browser.execute_script(script)


def test_the_page_answers_in_jupyterlab(browser, address):
    open_notebook(browser, address, "show/show.ipynb")
    run_all(browser)
    until(lambda: text_of(browser, ".checked"))
    show_sentence(browser, "The dog chased the cat.")
    click(browser, "dog")
    assert texts_of(browser, ".gaze-page .mod-primary") == ["dog"]


def test_make_shows_page_fits_a_projector_keeps_text_as_text_and_stays_local(browser, other_server):
    """All this is one test, since starting the page is what takes the time."""
    with open_page(browser, theme="dark"):
        assert len(texts_of(browser, ".jp-InputArea, .jp-OutputArea-output")) == 1  # only the page
        finding = element(browser, ".finding").rect
        assert finding["y"] + finding["height"] <= PROJECTOR["height"]
        assert element(browser, ".word").value_of_css_property("color") == "rgba(255, 255, 255, 1)"

        kept_with_gaze = texts_of(browser, ".output b")
        for word in ["After", "a", "long", "debate,"]:
            click(browser, word)
        assert texts_of(browser, ".output b") != kept_with_gaze
        click(browser, "gaze")
        assert texts_of(browser, ".output b") == kept_with_gaze

        hostile = "Is <img src=x onerror=alert(1)> worth $5 or $6?"
        show_sentence(browser, hostile)
        assert text_of(browser, ".word") == hostile
        assert texts_of(browser, ".paraphraser li")
        assert not elements(browser, ".gaze-page :is(img[onerror], mjx-container, .MathJax)")

        type_text(browser, "word " * 100)
        assert "room for" in until(lambda: text_of(browser, ".note"))
        assert not text_of(browser, ".word")

        load = "return fetch(arguments[0], {mode: 'no-cors'}).then(() => true, () => false)"
        assert browser.execute_script(load, f"{browser.current_url}voila/static/missing")
        assert not browser.execute_script(load, other_server)


def test_a_link_to_the_manual_opens_the_page(browser, address):
    open_notebook(browser, address, "01_corpora.ipynb")
    element(browser, ".jp-MarkdownOutput a[href*='data.md']").click()
    first_line = (ROOT / "docs" / "data.md").read_text().splitlines()[0]
    opened = element(browser, ".jp-MarkdownViewer h1, .jp-FileEditor")
    assert opened.tag_name == "h1"
    assert first_line.removeprefix("# ") in opened.get_attribute("textContent")


def test_a_link_to_a_section_of_the_manual_scrolls_to_that_section(browser, address):
    open_notebook(browser, address, "link.ipynb")
    element(browser, ".jp-MarkdownOutput a[href*='long.md']").click()
    link_within_page = element(browser, ".jp-MarkdownViewer a[href='#last-section']")
    until(lambda: heading_at_top(browser) == "The plan's second step")

    link_within_page.click()
    until(lambda: heading_at_top(browser) == "Last section")
