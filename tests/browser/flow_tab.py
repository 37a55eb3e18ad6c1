"""A flow's tab and the file browser beside it, driven in a browser."""

from playwright.sync_api import expect

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.browser.lab import PANEL, Editor, Notebook


def write_flow(path):
    flow = jb.Flow("Birds")
    flow.save(path)
    read = flow.add(blocks.ReadTableBlock, "read", path="penguins.csv")
    flow.add(blocks.SortRowsBlock, "top", table=read.outputs.table, by=["body_mass_g"])
    flow.save()
    return path


class FlowTab(Notebook):
    def __init__(self, page, server):
        self.page, self.server = page, server
        self.root = page.locator(".jb-Document:visible")
        self.notice = self.root.locator(".jb-Document-notice")

    def named(self, path):
        return path.relative_to(self.server.folder).as_posix()

    def browse(self, folder):
        self.command("filebrowser:go-to-path", path=self.named(folder))

    def item(self, name):
        self.command("filebrowser:refresh")
        return self.page.locator(".jp-DirListing-item").filter(has=self.page.get_by_text(name, exact=True))

    def double_click(self, path):
        self.item(path.name).dblclick()
        return self.editor()

    def editor(self):
        return Editor(self.root)

    def from_menu_of(self, name, *entries):
        self.item(name).click(button="right")
        self.choose(*entries)

    def choose(self, *entries):
        for entry in entries:
            self.page.locator(".lm-Menu-itemLabel").get_by_text(entry, exact=True).click()

    def from_palette(self, label):
        self.command("apputils:activate-command-palette")
        self.page.keyboard.type(label)
        expect(self.page.locator(".lm-CommandPalette-item.lm-mod-active")).to_contain_text(label)
        self.page.keyboard.press("Enter")

    def path(self):
        return self.server.folder / self.page.evaluate(f"{PANEL}.context.path")

    def close(self):
        self.page.evaluate(
            f"async () => {{ const tab = {PANEL}; await tab.context.sessionContext.shutdown(); tab.dispose() }}"
        )

    def close_all(self):
        self.page.evaluate("""async () => {
            await jupyterapp.serviceManager.sessions.shutdownAll();
            for (const tab of [...jupyterapp.shell.widgets("main")]) if (tab.context) tab.dispose();
        }""")
