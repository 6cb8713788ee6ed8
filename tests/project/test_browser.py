"""The course as a student meets it: in the JupyterLab of `make lab`, and in a real browser."""

import base64
import io
import json
import os
import secrets
import shutil
import subprocess
import sys

import matplotlib.pyplot as plt
import nbformat
import pytest
from helpers import ROOT, TIMEOUT_SECONDS
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait

pytestmark = pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("chromedriver")),
    reason="chromium and chromedriver are not both on the PATH",
)
BROWSER_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --window-size=1300,1000""".split()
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


def until(condition):
    """Call a function until it returns something true, and return that."""
    half_written_json = [ValueError]
    waiting = WebDriverWait(None, TIMEOUT_SECONDS, ignored_exceptions=half_written_json)
    return waiting.until(lambda _: condition())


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
            info = until(lambda: json.loads(info_file.read_text()))
            yield f"{info['url']}lab/tree/notebooks/{{}}?reset&token={info['token']}"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in BROWSER_FLAGS:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without this
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as driver:
        yield driver


def element(browser, selector):
    """Wait for an element that matches a CSS selector, and return the first."""
    return until(lambda: browser.find_elements(By.CSS_SELECTOR, selector))[0]


def scroll_to_cell(browser, source):
    """Scroll to the cell with this source, since JupyterLab may draw only the cells in view."""
    script = """const notebook = jupyterapp.shell.currentWidget.content;
        const hasSource = cell => cell.model.sharedModel.getSource().includes(arguments[0]);
        notebook.scrollToItem(notebook.widgets.findIndex(hasSource));"""
    browser.execute_script(script, source)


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
    assert not browser.find_elements(By.CSS_SELECTOR, ".jp-OutputArea [data-mime-type$=stderr]")


def type_sentence(browser, sentence):
    """Type a sentence into the tour's box, and return the picture in the answer."""
    box = element(browser, ".widget-text input")
    box.send_keys(Keys.CONTROL, "a")
    box.send_keys(sentence, Keys.ENTER)
    answer = element(browser, ".widget-html")
    last_word = sentence.split()[-1]
    until(lambda: last_word in answer.text)
    return answer.find_element(By.TAG_NAME, "img")


def heading_at_top(browser):
    """Return the heading that stands at the top of the open page of the manual, if one does."""
    script = """const page = document.querySelector('.jp-MarkdownViewer .jp-RenderedMarkdown');
        const pageTop = page.getBoundingClientRect().top;
        const isAtTop = heading => Math.abs(heading.getBoundingClientRect().top - pageTop) < 50;
        return [...page.querySelectorAll('h1, h2')].find(isAtTop)?.textContent.replace('¶', '')"""
    return browser.execute_script(script)


def test_after_run_all_a_typed_sentence_gets_its_whole_scan_path(browser, address):
    open_notebook(browser, address, "00_tour.ipynb")
    run_all(browser)
    scroll_to_cell(browser, "ipywidgets.Text")
    pngs = []
    for sentence in ("The dog chased the cat.", "Why do owls hunt at night?"):
        picture = type_sentence(browser, sentence)
        assert picture.size["width"] > 500
        encoded = picture.get_attribute("src").partition(",")[2]
        pngs.append(base64.b64decode(encoded))

        pixels = plt.imread(io.BytesIO(pngs[-1]))  # rows, columns, RGBA
        is_blue = pixels[..., 2] - pixels[..., 0] > 0.3
        share_of_height = is_blue.any(axis=1).mean()
        share_of_width = is_blue.any(axis=0).mean()
        assert share_of_height > 0.6
        assert share_of_width > 0.5
    assert pngs[0] != pngs[1]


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
