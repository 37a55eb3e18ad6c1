"""Every string of the interface has its Chinese."""

import ast
import string
import subprocess
import sys
from pathlib import Path

from babel.messages.pofile import read_po

import jupyter_blocks as jb
from tests.widgets.helpers import alerts_in, form_of, labelled, press

PACKAGE = Path(jb.__file__).parent


def marked_texts():
    for file in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "later"):
                assert isinstance(node.args[0], ast.Constant), f"{file}:{node.lineno}: the text must be a literal"
                yield node.args[0].value
            elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "tr_in":
                yield "|".join(argument.value for argument in node.args)


def chinese():
    with (PACKAGE / "core/locales/zh.po").open("rb") as file:
        return {"|".join(filter(None, [each.context, each.id])): each.string for each in read_po(file) if each.id}


def fields_of(text):
    return {(name, spec) for _, name, spec, _ in string.Formatter().parse(text) if name is not None}


def test_no_translation_is_missing_and_each_takes_the_same_values():
    texts, translations = set(marked_texts()), chinese()
    assert sorted(text for text in texts if not translations.get(text)) == []
    assert [text for text in texts if fields_of(text) != fields_of(translations[text])] == []


def test_a_form_speaks_the_chosen_language(monkeypatch):
    @jb.block(translations={"zh": {"name": "问候", "Who": "谁"}})
    def greet(who: str) -> str:
        return who

    monkeypatch.setattr(jb.settings, "language", "zh-CN")
    form = jb.BlockForm(greet)
    press(form, "运行")
    assert labelled(form, "谁")
    assert alerts_in(form) == [chinese()["This field is required."]]
    assert (greet.info().name, greet.info("en").name) == ("问候", "Greet")
    form.close()


def test_a_word_with_two_senses_has_two_translations(monkeypatch):
    monkeypatch.setattr(jb.settings, "language", "zh")
    form, calculator = form_of(names=(list[str], ...)), jb.BlockForm(jb.blocks.CalculatorBlock)
    assert labelled(form, "添加")
    assert calculator.controls["operation"]._options_labels[0] == "加"
    form.close()
    calculator.close()


def test_the_environment_chooses_the_language(monkeypatch):
    monkeypatch.setenv("JUPYTER_BLOCKS_LANGUAGE", "zh")
    code = "import jupyter_blocks as jb; print(ascii(jb.registry.get('EmptyBlock').info().name))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ascii("空白")
