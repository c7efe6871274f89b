"""Firefox and WebKit through WebDriver. Playwright drives only its own builds of them."""

import os
import subprocess
from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.support.wait import WebDriverWait

from tests.needs import program


@contextmanager
def firefox(home):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("--headless")
    # The tests need no name but localhost, and Firefox would call home.
    options.set_preference("network.dns.forceResolve", "127.0.0.1")
    service = webdriver.FirefoxService(program("geckodriver"), env=os.environ | {"HOME": str(home)})
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextmanager
def webkit(home):
    """WebKitGTK has no headless mode, so it gets a virtual screen."""
    path = program("WebKitWebDriver")
    with subprocess.Popen([program("Xvfb"), "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as screen:
        try:
            env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}", "HOME": str(home)}
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), webdriver.WebKitGTKService(path, env=env)) as driver:
                yield driver
        finally:
            screen.terminate()


class Tab:
    """Each step waits until the page is ready for it."""

    def __init__(self, driver):
        self.driver = driver

    def until(self, condition):
        waiting = WebDriverWait(self.driver, 40, 0.05, [WebDriverException])
        return waiting.until(lambda _: condition())

    def find(self, selector):
        return self.until(lambda: self.driver.find_element("css selector", selector))

    def click(self, selector):
        self.find(selector).click()

    def shows(self, text):
        # Firefox gives no result at all for a script that a new page interrupts.
        self.until(lambda: self.driver.execute_script("return document.body.innerText.includes(arguments[0])", text))

    def reload(self):
        """As people do. Firefox's WebDriver would force the reload past the service worker."""
        self.driver.execute_script("window.isOld = true; location.reload()")
        self.until(lambda: self.driver.execute_script("return !window.isOld"))

    def tap(self, rating):
        self.click(f"#rating:not(.unread) [name=rating][value='{rating}']")

    def press(self, key):
        self.find("#rating:not(.unread)")
        webdriver.ActionChains(self.driver).send_keys(key).perform()
