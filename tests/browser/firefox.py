"""The system's own Firefox, which Playwright drives over WebDriver BiDi, and the gestures that this driver lacks."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

from tests.browser.lab import is_firefox
from tests.engine.parts import until

# Playwright's profile switches off more of the same kind.
ONLY_LOOPBACK = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # no DNS over HTTPS either
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "browser.safebrowsing.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
# What Chromium's pages get from options of their context, which BiDi lacks.
LIKE_CHROMIUM = {
    "dom.events.testing.asyncClipboard": True,
    "ui.prefersReducedMotion": 1,
    "general.smoothScroll": False,
    "browser.download.alwaysOpenPanel": False,  # it would take the focus from the page
}


SECOND_CLICK = """({x, y}) => {
    for (const type of ["click", "dblclick"]) {
        const event = new MouseEvent(type, {bubbles: true, cancelable: true, detail: 2, clientX: x, clientY: y});
        document.elementFromPoint(x, y).dispatchEvent(event);
    }
}"""


@contextlib.contextmanager
def launch_firefox(playwright):
    path = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    # With this Firefox ends rather than connect beyond loopback. Without it, it ignores `services.settings.server`.
    env = os.environ | {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    options = {"executable_path": path, "env": env, "firefox_user_prefs": ONLY_LOOPBACK | LIKE_CHROMIUM}
    with (
        tempfile.TemporaryDirectory() as downloads,
        playwright.firefox.launch(channel="moz-firefox", downloads_path=downloads, **options) as browser,
    ):
        browser.downloads = Path(downloads)
        yield browser


def double_click(element, **options):
    """Playwright sends Firefox each press alone, and it never counts two. So there the second one is only an event."""
    if not is_firefox(element.page.context.browser):
        return element.dblclick(**options)
    element.page.evaluate("addEventListener('pointerup', event => window.lastRelease = event, {capture: true})")
    element.click(**options)
    return element.page.evaluate(f"({SECOND_CLICK})(lastRelease)")


def downloaded_by(button):
    """The file that a press saves. Firefox's driver tells of no download that the page itself made."""
    browser = button.page.context.browser
    if not is_firefox(browser):
        with button.page.expect_download() as download:
            button.click()
        saved = download.value.path()
        return saved.replace(saved.with_name(download.value.suggested_filename))
    before = set(browser.downloads.iterdir())

    def finished():  # an empty file holds the name until the `.part` file is whole
        new = set(browser.downloads.iterdir()) - before
        return [each for each in new if each.suffix != ".part" and each.stat().st_size]

    button.click()
    until(finished)
    return finished()[0]
