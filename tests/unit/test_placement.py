from hypothesis import given
from hypothesis import strategies as st

from tray.desktop.placement import GAP, Rect, Screen, anchor_for, place_beside

PANEL = 40


def overlap(one, other):
    return one.x < other.right and other.x < one.right and one.y < other.bottom and other.y < one.bottom


def inside(window, area):
    return area.x <= window.x and window.right <= area.right and area.y <= window.y and window.bottom <= area.bottom


@st.composite
def desktops(draw):
    """Screens side by side, anywhere on the plane, and an icon in a panel on any edge of one of them."""
    x, y = draw(st.integers(-4000, 0)), draw(st.integers(-2000, 0))
    screens = []
    # The smaller sizes are common screens at 150%.
    for width, height in draw(
        st.lists(st.sampled_from([(910, 512), (1280, 720), (2560, 1440)]), min_size=1, max_size=3)
    ):
        screens.append(Screen(Rect(x, y, width, height), Rect(x, y, width, height)))
        x += width
    index = draw(st.integers(0, len(screens) - 1))
    x, y, width, height = whole = screens[index].whole
    along = draw(st.floats(0, 1))
    across, down = x + int(along * (width - 24)), y + int(along * (height - 24))
    free, icon = draw(
        st.sampled_from(
            [
                (Rect(x, y + PANEL, width, height - PANEL), Rect(across, y + 8, 24, 24)),
                (Rect(x, y, width, height - PANEL), Rect(across, whole.bottom - 32, 24, 24)),
                (Rect(x + PANEL, y, width - PANEL, height), Rect(x + 8, down, 24, 24)),
                (Rect(x, y, width - PANEL, height), Rect(whole.right - 32, down, 24, 24)),
            ]
        )
    )
    # Some panels reserve no space, and X11 reports none with several screens.
    screens[index] = Screen(whole, draw(st.sampled_from([free, whole])))
    return screens, screens[index], icon


@given(desktops(), st.integers(200, 900), st.booleans())
def test_wholly_on_the_icons_screen_and_beside_it(desktop, height, icon_is_reported):
    screens, screen, icon = desktop
    anchor = anchor_for(icon if icon_is_reported else Rect(0, 0, 0, 0), icon.centre, screens)
    window = place_beside(anchor, 360, height, screens)
    assert inside(window, screen.free)
    assert not overlap(window, icon)
    assert window.distance_to(*icon.centre) <= 2 * PANEL
    assert (window.width, window.height >= min(height, screen.free.height - 3 * PANEL - 2 * GAP)) == (360, True)


def test_an_icon_on_no_screen_gives_way_to_the_pointer():
    screen = Rect(0, 0, 1280, 720)
    assert anchor_for(Rect(1800, 1050, 24, 24), (1200, 700), [Screen(screen, screen)]).centre == (1200, 700)
