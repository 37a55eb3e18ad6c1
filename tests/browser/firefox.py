"""The system's own Firefox, which Playwright drives over WebDriver BiDi."""

import os
import shutil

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
}


def launch_firefox(playwright):
    path = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    # With this Firefox ends rather than connect beyond loopback. Without it, it ignores `services.settings.server`.
    env = os.environ | {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"}
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=path, env=env, firefox_user_prefs=ONLY_LOOPBACK | LIKE_CHROMIUM
    )
