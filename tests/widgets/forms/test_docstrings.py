"""What a docstring gives a form, and that a guess never stands in a value's way."""

import ipywidgets
import numpy as np
import pytest

import jupyter_blocks as jb
from tests.widgets.helpers import labelled, pick, press, text_in, type_into, words_of


def smooth(width=5, mode="wrap", exact=False, label=None, rate=1.0, sixth=0):
    """Smooths.

    Parameters
    ----------
    width : int, default=5
        How many points.
    mode : {'wrap', 'mirror'} or float, default='wrap'
        What lies past the edge.
    exact : bool, optional
    label : str, optional
    rate : float
    """
    return locals()


def google(width=5, mode="wrap", exact=False, label=None, rate=1.0, sixth=0):
    """Smooths.

    Args:
        width (int): How many points.
        mode (str, optional): What lies past the edge. Either 'wrap' or 'mirror'.
        exact (bool):
        label (str, optional):
        rate (float):
    """
    return locals()


def received(form):
    return form.run()[form.outputs.result]


@pytest.mark.parametrize("function", [smooth, google])
def test_help_choices_and_types_come_from_the_docstring(function):
    form = jb.BlockForm(jb.block(function))
    assert "How many points. What lies past the edge." in words_of(form)
    assert labelled(form, "Mode")[0]._options_labels == ("wrap", "mirror", "Another value…")
    assert isinstance(labelled(form, "Exact")[0], ipywidgets.Checkbox) and not labelled(form, "Sixth")
    assert received(form) == function()

    pick(form, "Mode", "mirror"), type_into(form, "Label", "2026"), type_into(form, "Rate", ".5")
    labelled(form, "Exact")[0].value = True
    assert received(form) == function(mode="mirror", exact=True, label="2026", rate=0.5)

    pick(form, "Mode", "Another value…"), type_into(form, "Its value", "0.25"), type_into(form, "Width", "(1, None)")
    press(form, "Advanced")
    assert labelled(form, "Sixth") and received(form).items() >= {"mode": 0.25, "width": (1, None)}.items()
    form.close()


def test_values_that_the_docstring_does_not_foresee_are_shown_and_passed_as_they_are():
    values = {"width": "5", "mode": "nearest", "exact": 1, "label": 7, "rate": 2}
    form = jb.BlockForm(jb.block(smooth), **values)
    assert [text_in(form, "Width"), text_in(form, "Its value"), text_in(form, "Its value", 1)] == [
        '"5"',
        "nearest",
        "1",
    ]
    assert repr(received(form)) == repr(smooth(**values))
    form.close()


def test_a_librarys_marker_for_no_value_is_neither_shown_nor_passed():
    form = jb.BlockForm(jb.block(np.sum), a=[[1, 2]])
    assert labelled(form, "Keepdims")[0].label == "Default" and received(form) == 3
    pick(form, "Keepdims", "Yes")
    assert received(form).tolist() == [[3]]
    pick(form, "Keepdims", "Default")
    assert received(form).shape == ()
    form.close()
