"""Tests that `KMeans` replaces scikit-learn's."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from asciikmeans import KMeans, load, load_data, save

POINTS = np.random.default_rng(0).normal(size=(2000, 3))


@parametrize_with_checks([KMeans()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_parameters_and_methods_are_the_same():
    assert KMeans().get_params() == sklearn.cluster.KMeans().get_params()
    missing = {name for name in dir(sklearn.cluster.KMeans) if not hasattr(KMeans, name)}
    assert {name for name in missing if name[0] != "_"} == {"set_fit_request"}
    assert "sample_weight" not in inspect.signature(KMeans.fit).parameters


@pytest.mark.parametrize("options", [{}, {"tol": 0}, {"tol": 0.01}, {"max_iter": 3}])
@pytest.mark.parametrize("distant_count", [0, 1, 2])
def test_same_initial_centroids_give_same_result(options, distant_count):
    centroids = POINTS[:6].copy()
    centroids[:distant_count] += 100  # their clusters are empty at first
    ours, peer = (
        estimator(6, init=centroids, **options).fit(POINTS)
        for estimator in (KMeans, sklearn.cluster.KMeans)
    )
    np.testing.assert_array_equal(ours.labels_, peer.labels_)
    np.testing.assert_allclose(ours.cluster_centers_, peer.cluster_centers_, atol=1e-12)
    np.testing.assert_allclose(ours.transform(POINTS), peer.transform(POINTS))
    assert (ours.inertia_, ours.n_iter_) == (pytest.approx(peer.inertia_), peer.n_iter_)
    assert ours.score(POINTS[:9]) == pytest.approx(peer.score(POINTS[:9]))
    save(ours.run_, "run.json")
    for run in ours.run_, load("run.json"):
        np.testing.assert_array_equal(run.labels, ours.labels_)
        assert run.sse == ours.inertia_


@pytest.mark.parametrize("point_count", [300, 2000])
def test_result_is_the_best_of_n_init_runs(point_count):
    points, k = POINTS[:point_count], 25
    initializations = points[: 5 * k].reshape(5, k, 3)
    remaining = list(initializations)
    model = KMeans(k, init=lambda *_, **__: remaining.pop(), n_init=5).fit(points)
    assert model.inertia_ == min(
        KMeans(k, init=init).fit(points).inertia_ for init in initializations
    )


def test_run_follows_refit_and_survives_pickling():
    frame = pd.DataFrame(POINTS, columns=list("abc"))
    model = KMeans(2, random_state=0).fit(frame)
    assert model.run_.dataset.columns == ("a", "b", "c")
    assert len(model.set_params(n_clusters=3).fit(frame).run_.centroids) == 3
    assert pickle.loads(pickle.dumps(model)).run_.sse == model.inertia_
    assert not hasattr(KMeans(), "run_")


def test_works_in_pipeline_and_grid_search():
    pipeline = make_pipeline(StandardScaler(), KMeans(n_init=3, random_state=0))
    search = GridSearchCV(pipeline, {"kmeans__n_clusters": [2, 5]}, cv=2).fit(POINTS)
    assert search.best_params_ == {"kmeans__n_clusters": 5}
    assert KMeans(3, n_init=10, random_state=0).fit(load_data("iris")).inertia_ == pytest.approx(
        78.851, abs=0.01
    )


def test_duplicates_warn_and_verbose_prints(capsys):
    with pytest.warns(ConvergenceWarning):
        KMeans(3, verbose=1).fit([[0], [0], [1], [1]])
    assert "Iteration 0, inertia 0" in capsys.readouterr().out


@pytest.mark.parametrize(
    "options",
    [{"n_init": 0}, {"tol": -1}, {"algorithm": "full"}, {"n_clusters": 257}, {"init": "pca"}],
)
def test_invalid_parameter_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        KMeans(**options).fit(POINTS)
