"""The tour as a student meets it: in the JupyterLab of `make lab`, and in a real browser."""

import base64
import io
import json
import os
import secrets
import shutil
import subprocess
import sys

import matplotlib.pyplot as plt
import pytest
from helpers import ROOT
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import WebDriverWait

pytestmark = pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("chromedriver")),
    reason="chromium and chromedriver are not both on the PATH",
)
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1300,1000""".split()
PATIENCE = 180  # seconds, for a busy machine


def until(found):
    return WebDriverWait(None, PATIENCE, ignored_exceptions=[ValueError]).until(lambda _: found())


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """Of a server for a copy of the notebooks and the manual, without this user's settings."""
    home, root = tmp_path_factory.mktemp("jupyter"), tmp_path_factory.mktemp("course")
    for name in ("notebooks", "docs"):
        shutil.copytree(ROOT / name, root / name)
    variables = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
    variables |= {"JUPYTER_TOKEN": secrets.token_hex(), "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "jupyterlab", "--config", "notebooks/jupyter_config.py"]
    command += ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"]
    command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(command, cwd=root, env=os.environ | variables) as server:
        try:
            about = home / f"jpserver-{server.pid}.json"
            found = until(lambda: about.exists() and json.loads(about.read_text()))
            yield f"{found['url']}lab/tree/notebooks/{{}}?reset&token={found['token']}"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):  # as root, it starts only so
        options.add_argument(flag)
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as driver:
        yield driver


def shown(browser, selector):
    """The first such element, once there is one."""
    return until(lambda: browser.find_elements(By.CSS_SELECTOR, selector))[0]


def scroll_to(browser, words):
    """The cell with those words. JupyterLab may draw only the cells that are in view."""
    script = """const notebook = jupyterapp.shell.currentWidget.content;
        const has = cell => cell.model.sharedModel.getSource().includes(arguments[0]);
        notebook.scrollToItem(notebook.widgets.findIndex(has));"""
    browser.execute_script(script, words)


def open_notebook(browser, address, name):
    browser.get(address.format(name))
    status = (
        "return window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
    )
    until(lambda: browser.execute_script(status) == "idle")


def run_all(browser):
    browser.execute_script("""jupyterapp.commands.execute('notebook:run-all-cells')
        .finally(() => window.ran = true)""")
    until(lambda: browser.execute_script("return window.ran"))
    assert not browser.find_elements(By.CSS_SELECTOR, ".jp-OutputArea [data-mime-type$=stderr]")


def test_after_run_all_a_typed_sentence_gets_its_whole_scan_path(browser, address):
    open_notebook(browser, address, "00_tour.ipynb")
    run_all(browser)
    scroll_to(browser, "ipywidgets.Text")
    box, pictures = shown(browser, ".widget-text input"), []
    for sentence in ("The dog chased the cat.", "Why do owls hunt at night?"):
        box.send_keys(Keys.CONTROL, "a")
        box.send_keys(sentence, Keys.ENTER)
        word, answer = sentence.split()[-1], shown(browser, ".widget-html")
        until(lambda: word in answer.text)  # noqa: B023
        picture = answer.find_element(By.TAG_NAME, "img")
        assert picture.size["width"] > 500
        png = base64.b64decode(picture.get_attribute("src").partition(",")[2])
        pictures.append(png)

        red, _, blue, _ = plt.imread(io.BytesIO(png)).T  # each by column, then row
        path = blue - red > 0.3
        assert path.any(axis=0).mean() > 0.6 and path.any(axis=1).mean() > 0.5
    assert pictures[0] != pictures[1]


def test_a_link_to_the_manual_opens_the_page(browser, address):
    open_notebook(browser, address, "01_corpora.ipynb")
    shown(browser, ".jp-MarkdownOutput a[href*='data.md']").click()
    title = (ROOT / "docs" / "data.md").read_text().splitlines()[0].removeprefix("# ")
    opened = shown(browser, ".jp-MarkdownViewer h1, .jp-FileEditor")
    assert opened.tag_name == "h1" and title in opened.get_attribute("textContent")
