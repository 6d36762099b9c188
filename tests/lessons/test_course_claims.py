"""Checks the claims in the built-in captions against the engine and the screen."""

import re
from functools import cache
from itertools import pairwise
from math import comb, factorial

import numpy as np
import pytest
from scipy.cluster.hierarchy import complete
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from asciikmeans import kmeans, restarts
from asciikmeans.engine.rng import Rng
from asciikmeans.lessons.loader import COURSE_LESSONS, open_lesson
from asciikmeans.renderers.terminal.canvas import styles
from asciikmeans.work import run_to_completion
from tests.support.drivers import advance_lesson, create_lesson_driver, get_cli_output


@cache
def load_data_scenes(lesson):
    return [
        scene for scene in run_to_completion(open_lesson(lesson)).scenes if not scene.view.is_text
    ]


def get_stop_variables(scene, stop=-1):
    return scene.view.get_caption_variables(scene.stops[stop].position)


def count_clusters_per_class(run, labels):
    """Return the sorted counts of clusters in `labels` that have each class as their majority."""
    classes = run.dataset.classes.indices
    majority_classes = [np.bincount(classes[labels == c]).argmax() for c in np.unique(labels)]
    return sorted(np.bincount(majority_classes, minlength=classes.max() + 1))


def match_backgrounds(low, high):
    return lambda text, frame: ((frame.background >= low) & (frame.background < high)).sum() > 12


def match_text(pattern):
    return lambda text, frame: re.search(pattern, text)


# Maps a pattern in a caption to a predicate that the feature is drawn.
FEATURE_PREDICATES = {
    r"\blines?\b": match_text(r"[\\/-]{2}|[\\/]"),
    r"\bVoronoi": match_backgrounds(styles.TINT, styles.SOLID),
    r"\bbrackets": match_text(r"\[\d\]"),
    r"\btable\b": match_text(r"squared +to \*0"),
    r"\bcurve\b": match_text(r"['.-]{2}"),
    r"\b[Bb]ars\b": lambda text, frame: (
        ((frame.background >= styles.SOLID) | (frame.background == styles.BAR)).sum() > 20
    ),
    r"\bellipses?\b": match_backgrounds(styles.TINT, styles.SOLID),
    r"\bPaler": lambda text, frame: (frame.foreground >= styles.MEDIUM_CONFIDENCE).any(),
    r"\bpalette": match_text(r"\*0 \d+%"),
    r"\bpixel\b.*\bpaint|\bpictures? too": match_backgrounds(
        styles.RGB_COLOR_FLAG, 2 * styles.RGB_COLOR_FLAG
    ),
    r"\bfarthest ones": match_text("far "),
    r"\bnoise": match_text(r"(?<!\d)\.|\.(?!\d)"),
    r"marked <": match_text(r"\d<"),
    r"with =": match_text(r"\d="),
    r"shown by its size": match_text("@"),
    r"\bdendrogram": match_text(r"\+-+\+"),
    r"\btop terms": match_text("garlic"),
    r"log-likelihood rises": match_text(r"-[\d.]+ < -[\d.]+"),
}


@pytest.mark.parametrize("size", [(60, 18), (80, 24)])
@pytest.mark.parametrize("name", COURSE_LESSONS)
def test_features_named_in_captions_are_drawn(name, size):
    driver = create_lesson_driver(name, size)
    for scene in driver.player.lesson_cursor.lesson.scenes:
        for stop in scene.stops:
            frame, caption = driver.frame, " ".join(stop.caption.split())
            assert caption in " ".join(frame.to_text().split())
            assert scene.title in frame.to_text()
            rect = frame.hit_regions["story"][0]
            assert scene.view.is_text or rect.height <= 3, caption
            frame.fill_rect(rect, styles.PANEL)
            text = frame.to_text()
            for pattern, is_drawn in FEATURE_PREDICATES.items() if not scene.view.is_text else ():
                assert not re.search(pattern, caption) or is_drawn(text, frame), (pattern, caption)
            quoted = re.findall(r"\*\d|\d+\.\d\d\b|\d{4,}|\b[B-H]\b(?!-)", caption)
            assert scene.view.is_text or all(
                token in text or token[::-1] in text for token in quoted
            ), caption
            assert not re.search(r"\b(Press|Backspace|PageDown|Next lesson)\b", caption)
            advance_lesson(driver)


def test_course_has_about_90_stops_durations_and_recaps():
    course = run_to_completion(open_lesson("course"))
    assert 85 <= sum(len(scene.stops) for scene in course.scenes) <= 95
    last_titles = {entry.section: entry.title for entry in course.entries[1:]}
    assert list(last_titles.values()) == ["Recap"] * 8
    assert all(part.endswith(" min)") for part in last_titles)
    assert "(135 min)" in get_cli_output("lesson --list")
    assert (
        "The next is by-hand"
        in create_lesson_driver("intro").press_keys("C end enter pagedown").screen_text
    )


def test_intro_claims():
    opening, objective, _, steps, mean, stop = (scene.run for scene in load_data_scenes("intro"))
    assert count_clusters_per_class(opening, opening[-1].labels) == [1, 1, 1, 1]
    assert objective[-1].sse < objective[1].sse
    groupings = sum((-1) ** j * comb(4, j) * (4 - j) ** 35 for j in range(5)) // factorial(4)
    assert len(steps.points) == 35
    assert groupings > 10**19
    assert steps[3].moved == 1
    assert (mean[1].sse, mean[2].sse, mean[2].centroids.item()) == (66, 9 + 4 + 1 + 36, 4)
    assert stop[-1].converged
    assert all(b.sse <= a.sse for a, b in pairwise(list(stop)[1:]))
    assert "moved[cluster] = members.mean(axis=0)" in get_cli_output("lesson intro")


def test_by_hand_claims():
    eight, tie, empty, comparison = load_data_scenes("by-hand")

    def join_row_names(rows):
        return "".join(eight.run.dataset.get_row_name(row) for row in rows)

    assert (eight.run[0].centroids == eight.run.points[[0, 3, 6]]).all()
    assert join_row_names(np.flatnonzero(eight.run[1].labels == 1)) == "CDEFH"
    assert [join_row_names(eight.run[index].movers) for index in (3, 5, 7)] == ["H", "D", ""]
    assert eight.run[4].centroids.tolist() == [
        [3, 9.5],
        [6.5, 5.25],
        eight.run[2].centroids[2].tolist(),
    ]
    assert np.allclose(eight.run[-1].centroids, [[11 / 3, 9], [7, 13 / 3], [3 / 2, 7 / 2]])
    assert tie.run[1].tied.tolist() == [1]
    assert tie.run[1].labels[1] == 0
    assert empty.run[0].centroids[1] == 3
    assert empty.run[1].empty == empty.run[-1].empty == (1,)
    kept, relocated = comparison.view.runs
    assert not relocated[-1].empty
    assert relocated[-1].sse < kept[-1].sse


def test_starts_claims():
    local_minimum, comparison, gallery, plus, rescue = load_data_scenes("starts")
    assert local_minimum.run[-1].converged
    assert comparison.view.runs[1][-1].sse < local_minimum.run[-1].sse

    def count_outcome_clusters(scene, outcome):
        distances = np.linalg.norm(scene.run.points[:, None] - outcome.centroids, axis=2)
        return count_clusters_per_class(scene.run, distances.argmin(axis=1))

    best, second, *_ = gallery.view.get_outcomes()
    assert (count_outcome_clusters(gallery, best), count_outcome_clusters(gallery, second)) == (
        [1, 1, 1, 1],
        [0, 1, 1, 2],
    )
    draws = list(kmeans(plus.run.points, 4, seed=plus.run.config.seed))[:4]
    assert sorted(plus.run.dataset.classes.indices[state.picked] for state in draws) == [0, 1, 2, 3]
    assert all(
        following.picked_chance > 0.7 * current.chances.max()
        for current, following in pairwise(draws)
    )
    assert len(rescue.stops) == 1
    plain_run, swapped_run = rescue.view.runs
    assert "contributes least" in swapped_run.get_step(len(plain_run) + 1).edit_description
    assert swapped_run[-1].sse < plain_run[-1].sse / 5


def test_choosing_k_claims():
    elbow, one_point, right, too_many, gap, none = load_data_scenes("choosing-k")
    gains = -np.diff(
        [float(elbow.view.get_caption_variables(position)["sse"]) for position in range(7)]
    )
    assert get_stop_variables(elbow)["suggested_k"] == "4"
    assert gains.min() > 0
    assert gains[2] > 10 * gains[3]
    silhouette = silhouette_samples(one_point.run.points, one_point.run.labels)[2]
    assert get_stop_variables(one_point)["own_silhouette"] == f"{silhouette:.2f}"
    assert (
        float(get_stop_variables(right)["silhouette"])
        > 0.75
        > 0.6
        > float(get_stop_variables(too_many)["silhouette"])
    )
    assert count_clusters_per_class(too_many.run, too_many.run[-1].labels) == [1, 1, 2, 2]
    assert [get_stop_variables(scene)["gap_k"] for scene in (gap, none)] == ["4", "1"]


def test_limits_claims():
    moons, tilted, spread, outlier, grams, scaled, distances, local_minimum = load_data_scenes(
        "limits"
    )
    for scene in (moons, tilted, spread):
        assert get_stop_variables(scene)["judgement"] == "k-means favours another partition"
    assert (spread.run[-1].sizes > 80).sum() == 2
    assert [run.centroids.tolist() for run in outlier.view.runs] == [[[8, 4]], [[3, 4]]]
    for exponent in range(4):
        points = Rng(1, f"dimensions {10**exponent}").draw_uniform(41, 10**exponent)
        expected = np.linalg.norm(points[1:] - points[0], axis=1)
        shown = distances.run.points[distances.run.points[:, 0] == exponent, 1]
        assert shown == pytest.approx(expected / expected.mean(), abs=1e-3)
    mass, labels = grams.run.points[:, 3], grams.run[-1].labels
    bands = sorted((mass[labels == c].min(), mass[labels == c].max()) for c in range(3))
    assert all(low[1] <= high[0] for low, high in pairwise(bands))
    assert (
        float(get_stop_variables(scaled)["index"]) > float(get_stop_variables(grams)["index"]) + 0.4
    )
    assert get_stop_variables(local_minimum)["judgement"] == "Local optimum"
    best = restarts(local_minimum.run.points, 4, seed=1)[0][0]
    assert float(get_stop_variables(local_minimum)["truth_sse"]) == pytest.approx(
        best.sse, abs=0.01
    )


def test_pictures_claims():
    *_, digits, members, customers = load_data_scenes("pictures")
    assert count_clusters_per_class(digits.run, digits.run.labels) == [1] * 10
    cluster = members.view.get_profiles(members.stops[0].position).clusters[1]
    classes = members.run.dataset.classes.indices
    assert classes[cluster.nearest_members[0]] != classes[cluster.farthest_members[0]]
    assert "High spending, high income." in get_stop_variables(customers).values()


def test_variants_claims():
    batch, cost, cosine, text, bisecting = load_data_scenes("variants")
    assert [batch.run.get_state_summary(stop.position).phase for stop in batch.stops] == [
        "assign",
        "update",
    ]
    full, sampled = (run[-1].sse for run in cost.view.runs)
    assert full < sampled < 1.02 * full
    euclidean, spherical = (
        adjusted_rand_score(run.dataset.classes.indices, run.labels) for run in cosine.view.runs
    )
    assert euclidean < 0.5 < 0.95 < spherical
    for scene in text, bisecting:
        assert count_clusters_per_class(scene.run, scene.run.labels) == [1, 1, 1, 1]


def test_beyond_claims():
    mixture, soft, medoids, tree, linkage, dbscan = load_data_scenes("beyond")
    assert [mixture.run.get_state_summary(stop.position).phase for stop in mixture.stops[:3]] == [
        "start",
        "assign",
        "update",
    ]
    assert count_clusters_per_class(mixture.run, mixture.run.labels) == [1, 1, 1]
    wide, narrow = (
        run[-1].mixture.responsibilities(run.points).max(axis=0) for run in soft.view.runs
    )
    assert wide.min() < 0.7
    assert narrow.min() > 0.99
    assert medoids.view.runs[1].centroids.tolist() == [[3, 4]]
    assert get_stop_variables(tree)["height"] == f"{complete(tree.run.points)[-3, 2]:.2f}"
    assert get_stop_variables(linkage)["other_index"] == "1.00"
    assert get_stop_variables(dbscan)["other_clusters"] == "2"
    assert get_stop_variables(dbscan)["noise"] != "0"


def test_course_does_not_depend_on_numpy_random_streams(monkeypatch):
    for name in ("default_rng", "Generator", "RandomState"):
        monkeypatch.delattr(np.random, name)
    assert "1766.54" in get_cli_output("lesson intro")
