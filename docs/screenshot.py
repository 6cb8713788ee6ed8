"""Take the README's picture of the page of `make show`: `make picture`. It needs Chromium."""

from pathlib import Path

from benchmarks.browser import chromium, click, open_page, until
from lib.pictures import in_256_colours

PICTURE = Path(__file__).with_name("show.png")
MARKED_WORDS = ["controversial", "bridge", "on", "Tuesday."]  # of the page's first sentence

if __name__ == "__main__":
    with chromium() as browser, open_page(browser):
        for word in MARKED_WORDS:
            click(browser, word)
        until(lambda: browser.execute_script("return document.getAnimations().length == 0"))
        screenshot = browser.get_screenshot_as_png()
    PICTURE.write_bytes(in_256_colours(screenshot))
