"""Opening the page of `make show` in Chromium, for its benchmark, its picture and its tests."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.ui import WebDriverWait

from benchmarks.process import ROOT

HAS_CHROMIUM = bool(shutil.which("chromium") and shutil.which("chromedriver"))
BROWSER_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update""".split()
PROJECTOR = {"width": 1280, "height": 720}
LAST_PART = ".checked"  # the result of `compress` or `paraphrase`, which the page draws last
TIMEOUT_SECONDS = 240  # long enough for a busy machine


def until(condition: Callable[[], Any]) -> Any:
    """Call a function until it returns something true, and return that."""
    waiting = WebDriverWait(None, TIMEOUT_SECONDS, poll_frequency=0.2)
    return waiting.until(lambda _: condition())


@contextmanager
def chromium() -> Iterator[webdriver.Chrome]:
    """Start Chromium without a window. Its pages have the size of a projector's picture."""
    if not HAS_CHROMIUM:
        sys.exit("this needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in BROWSER_FLAGS:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without this
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as browser:
        screen = PROJECTOR | {"deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        yield browser


@contextmanager
def open_page(browser: webdriver.Chrome, theme: str = "light") -> Iterator[None]:
    """Serve the page as `make show` does, and open it. The server stops when the block ends."""
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        _, port = placeholder.getsockname()  # a free one
    options = ["--no-browser", "--Voila.ip=127.0.0.1", f"--port={port}", f"--theme={theme}"]
    command = [sys.executable, "-m", "lib.show", *options]
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, cwd=ROOT, env=variables) as server:
        try:
            until(lambda: server.poll() is not None or _is_listening(port))
            browser.get(f"http://127.0.0.1:{port}/")
            until(lambda: text_of(browser, LAST_PART))
            yield
        finally:
            server.terminate()


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def elements(browser: webdriver.Chrome, selector: str) -> list[WebElement]:
    """Return the elements that match a CSS selector."""
    return browser.find_elements(By.CSS_SELECTOR, selector)


def texts_of(browser: webdriver.Chrome, selector: str) -> list[str]:
    """Return the text of each visible element that matches a CSS selector."""
    script = """const matches = [...document.querySelectorAll(arguments[0])];
        return matches.filter(match => match.checkVisibility()).map(match => match.textContent)"""
    return browser.execute_script(script, selector)


def text_of(browser: webdriver.Chrome, selector: str) -> str:
    """Return the text of all visible elements that match a CSS selector, joined by spaces."""
    return " ".join(texts_of(browser, selector))


def type_text(browser: webdriver.Chrome, text: str) -> None:
    """Replace the text in the page's box, and press Enter."""
    (box,) = elements(browser, ".gaze-page input")
    box.send_keys(Keys.CONTROL, "a")
    browser.execute_cdp_cmd("Input.insertText", {"text": text})
    box.send_keys(Keys.ENTER)


def show_sentence(browser: webdriver.Chrome, sentence: str) -> None:
    """Type a sentence, and wait until the page has all its results."""
    type_text(browser, sentence)
    until(lambda: text_of(browser, ".words button") == sentence and text_of(browser, LAST_PART))


def click(browser: webdriver.Chrome, label: str) -> float:
    """Click the first button with this label, and wait until the compressors are drawn anew.

    Return the seconds from the click until the browser has painted the answer, by its own clock.
    """
    script = """const [label, done] = arguments;
        const buttons = [...document.querySelectorAll('.gaze-page button')];
        const compressors = document.querySelector('.gaze-page .pair').parentElement;
        const finish = () => done((performance.now() - start) / 1000);
        const finishAfterPaint = () => requestAnimationFrame(() => setTimeout(finish));
        const observer = new MutationObserver(() => { observer.disconnect(); finishAfterPaint(); });
        observer.observe(compressors, {childList: true});
        const start = performance.now();
        buttons.find(button => button.textContent === label).click();"""
    return browser.execute_async_script(script, label)
