"""Finds a browser, and starts it cut off from the network."""

import os
import re
import shutil
import sys
from typing import Any

from playwright.async_api import Browser, Error, Playwright

_NAMES = ("google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "chrome")
_PLACES = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
)
_FLAGS = (
    # What is not intercepted (WebSocket, prefetch, the browser's own calls home) goes to a proxy whose name, like
    # every other name and address, does not resolve.
    "--proxy-server=http://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # the headless shell's name for it
    "--disable-quic",
    "--block-new-web-contents",
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    "--disable-gpu",
)
_SECRET = re.compile(r"SITEMILL_|AWS_|\w+_PROXY$", re.IGNORECASE)
_START_SECONDS = 30


class NoBrowserError(Exception):
    """Says in one line what to install, or why the browser did not start."""


def system_chrome() -> str | None:
    return next(filter(None, (shutil.which(os.path.expandvars(name)) for name in (*_NAMES, *_PLACES))), None)


def lack(use_chrome: bool) -> str:
    """Blocks. Why there is no browser, if there is none. Only starting Playwright's own shows that it is there."""
    if use_chrome and system_chrome():
        return ""
    from playwright.sync_api import sync_playwright

    try:
        with sync_playwright() as playwright:
            playwright.chromium.launch(**_options(None)).close()
    except Error as error:
        return explain(error, use_chrome)
    return ""


async def launch(playwright: Playwright, use_chrome: bool) -> Browser:
    """Chromium's sandbox is used wherever it works, which is not as root, nor in most containers."""
    options = _options(system_chrome() if use_chrome else None)
    if sys.platform == "win32" or os.geteuid():
        try:
            return await playwright.chromium.launch(**options, chromium_sandbox=True)
        except Error as error:
            if "sandbox" not in error.message.lower():
                raise
    return await playwright.chromium.launch(**options)


def explain(error: Error, use_chrome: bool) -> str:
    if "Executable doesn't exist" in error.message:
        other = "install Chrome or Chromium" if use_chrome else "use the system's Chrome with --use-chrome"
        return f"no browser was found: run 'playwright install chromium', or {other}"
    if "missing dependencies" in error.message or "shared libraries" in error.message:
        return "the browser lacks system libraries: run 'playwright install-deps chromium'"
    first_line = error.message.strip().partition("\n")[0]
    return f"the browser did not start: {first_line.removeprefix('BrowserType.launch: ')}"


def _options(executable: str | None) -> dict[str, Any]:
    return {
        "executable_path": executable,
        "args": _FLAGS,
        "ignore_default_args": ["--disable-popup-blocking"],
        "env": {name: value for name, value in os.environ.items() if not _SECRET.match(name)},
        "timeout": 1000 * _START_SECONDS,
        # A signal to the whole process group is ours to act on, and the browser ends when its pipe closes.
        "handle_sigint": False,
    }
