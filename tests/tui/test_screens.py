"""Snapshot tests of the glyphs and styles of full screens."""

import pytest

from asciikmeans.figures.display import ColorDepth, DisplayOptions
from tests.support.drivers import PlayerDriver, create_lesson_driver
from tests.support.snapshots import format_frame_snapshot

SMALL, PROJECTOR, STANDARD, LARGE = (40, 12), (60, 18), (80, 24), (160, 45)

# Maps a snapshot name to (data, keys, size) and optional run options.
SCREENS = {
    "opening": ("grid", "", STANDARD),
    "start": ("classic", "right", STANDARD),
    "assign": ("classic", "down down", STANDARD),
    "update": ("classic", "down right", STANDARD),
    "converged": ("classic", "end", STANDARD),
    "small": ("classic", "down down", SMALL),
    "hall": ("classic", "down down", PROJECTOR),
    "large": ("classic", "down down", LARGE),
    "present": ("classic", "down f", STANDARD),
    "lines-and-trails": ("eight-points", "v l t down down right", STANDARD),
    "chances": ("blobs", "right right", STANDARD),
    "number-line": ("number-line", "down", STANDARD),
    "projection": ("iris", "end", STANDARD),
    "medians": ("eight-points", "m down right", STANDARD),
    "relocation": ("empty-cluster", "down right", STANDARD, {"empty": "relocate"}),
    "stopped": ("classic", "end", STANDARD, {"max_iter": 1}),
    "rescue": ("nine-points", "end j", STANDARD),
    "inspect-point": ("eight-points", "down i tab", STANDARD),
    "inspect-centroid": ("eight-points", "down right i shift+tab", STANDARD),
    "carry": ("eight-points", "down c tab enter right right", STANDARD),
    "canvas": ("blank", "enter right enter", STANDARD),
    "question": ("classic", "down right g", STANDARD),
    "answer": ("classic", "down right g 2", STANDARD),
    "table": ("eight-points", "down D", STANDARD),
    "silhouette": ("blobs", "end S", STANDARD, {"seed": 2}),
    "truth": ("moons", "end T", STANDARD),
    "side-by-side": ("classic", "P m end", STANDARD),
    "gallery": ("blobs", "R right", STANDARD),
    "elbow": ("blobs", "k", STANDARD),
    "numbers": ("iris", "end #", STANDARD),
    "in-full": ("classic", "end >", SMALL),
    "same-axes": ("penguins", "P z end", STANDARD, {"restarts": 10}),
    "outlier": ("classic", "end A 6 0 , 3 0 enter", STANDARD),
    "profile": ("penguins", "end B", STANDARD, {"standardize": True}),
    "mixture": ("tilted", "down down down", STANDARD, {"algorithm": "gmm"}),
    "responsibilities": ("eight-points", "end E down i", STANDARD),
    "bic": ("tilted", "k", STANDARD, {"algorithm": "gmm", "points": 120}),
    "dbscan": ("moons", "end T shift+tab { { {", STANDARD),
    "medoids": ("eight-points", "M M end #", STANDARD),
    "refusal": ("classic", "u", STANDARD),
}


@pytest.mark.parametrize("name", SCREENS)
def test_screen_matches_snapshot(name, snapshot):
    data, keys, size, *options = SCREENS[name]
    snapshot(
        name,
        format_frame_snapshot(PlayerDriver(data, size, **dict(*options)).press_keys(keys).frame),
    )


@pytest.mark.parametrize("keys", ["down down", "end S", "k"])
def test_monochrome_screen_matches_snapshot(keys, snapshot):
    driver = PlayerDriver(
        "classic", PROJECTOR, DisplayOptions(color_depth=ColorDepth.NONE)
    ).press_keys(keys)
    snapshot(f"plain-{keys.replace(' ', '-')}", format_frame_snapshot(driver.frame))


@pytest.mark.parametrize(
    ("data", "keys"), [("photo", "end"), ("digits", "end"), ("digits", "end O")]
)
def test_monochrome_image_matches_snapshot(data, keys, snapshot):
    driver = PlayerDriver(data, STANDARD, DisplayOptions(color_depth=ColorDepth.NONE)).press_keys(
        keys
    )
    snapshot(f"{data}-{keys.replace(' ', '-')}", format_frame_snapshot(driver.frame))


def test_lesson_matches_snapshot(snapshot):
    snapshot(
        "lesson",
        format_frame_snapshot(
            create_lesson_driver("by-hand").press_keys("pagedown pagedown").frame
        ),
    )
