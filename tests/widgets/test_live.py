"""When a view is drawn."""

from jupyter_blocks.widgets.live import Follower
from tests.widgets.helpers import wait_until


def test_a_view_that_was_drawn_at_once_is_not_drawn_again_for_the_same_edit():
    drawn = []
    edited, other = Follower(None, lambda: drawn.append("edited")), Follower(None, lambda: drawn.append("other"))
    with edited.lock:  # as for a command of the canvas
        edited.draw_soon()
        other.draw_soon()
        edited.draw_now()
    wait_until(lambda: "other" in drawn)
    assert drawn == ["edited", "other"]
    edited.draw_soon()
    wait_until(lambda: drawn == ["edited", "other", "edited"])
