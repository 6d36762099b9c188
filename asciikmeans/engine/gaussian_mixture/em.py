"""The Gaussian mixture algorithm: its options, initialization and EM loop."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import log
from typing import Any, ClassVar

import numpy as np

from asciikmeans.arrays import Floats, Labels
from asciikmeans.engine import validation
from asciikmeans.engine.algorithm import Algorithm, Capability
from asciikmeans.engine.gaussian_mixture.em_steps import (
    COVARIANCE_TYPES,
    CovarianceModel,
    SufficientStatistics,
    run_e_step,
)
from asciikmeans.engine.gaussian_mixture.gaussians import MixtureParameters, get_mixture
from asciikmeans.engine.kmeans.running_totals import ClusterTotals
from asciikmeans.engine.nearest import find_nearest_centroids
from asciikmeans.engine.objective import LogLikelihood, Objective
from asciikmeans.engine.options import declare_option, parse_positive_number
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.state import Phase, State
from asciikmeans.errors import InputError
from asciikmeans.text import format_exact, format_number
lazy from asciikmeans.engine.gaussian_mixture.optimizer import MixtureOptimizer
lazy from asciikmeans.engine.search.optimizer import Optimizer

_CONVERGENCE_TOLERANCE = 1e-6  # log-likelihood gain per point
_MAX_FULL_COVARIANCE_VALUES = 2_000_000


def _parse_covariance(text: str) -> str:
    return validation.validate_choice("covariance", text, COVARIANCE_TYPES)


def _parse_variance(text: str) -> float:
    if not 1e-290 < (variance := parse_positive_number(text)) < 1e300:
        raise InputError(f"needs a number from 1e-290 to 1e300, not {text}.")
    return variance


@dataclass(frozen=True)
class GaussianMixture(Algorithm):
    """EM for a Gaussian mixture: compute responsibilities, then refit the components to them."""

    covariance: str = declare_option(
        "NAME",
        "For gmm: full, diagonal, spherical or fixed. [full]",
        _parse_covariance,
        default="full",
    )
    variance: float | None = declare_option(
        "V",
        "For gmm: the initial variance of each component.",
        _parse_variance,
        lambda value: format_exact(float(value)),
    )

    name = "gmm"

    local_optimum_note = "EM has local optima too."
    phase_names: ClassVar[Mapping[Phase, str]] = {
        "start": "initialize",
        "assign": "E-step",
        "update": "M-step",
    }
    capabilities = frozenset({Capability.REGIONS, Capability.MULTISTART})
    parameter_options = ()
    model_class, model_field = MixtureParameters, "mixture"
    variant_summary = "covariance (fixed is soft k-means)"

    @property
    def title(self) -> str:
        return "Gaussian mixture"

    @property
    def options_summary(self) -> str:
        if self.covariance != "fixed":
            return f"{self.covariance} covariances"
        return "soft k-means" + (
            f", variance {format_number(self.variance)}" if self.variance else ""
        )

    def get_next_variant(self) -> dict[str, Any]:
        index = (COVARIANCE_TYPES.index(self.covariance) + 1) % len(COVARIANCE_TYPES)
        return {"covariance": COVARIANCE_TYPES[index], "variance": None}

    @property
    def adjustable_option(self) -> str | None:
        """The variance, for soft k-means only, which becomes k-means as it approaches 0."""
        return "variance" if self.covariance == "fixed" else None

    def scale_adjustable_option(self, state: State, point_count: int, factor: float) -> float:
        assert state.mixture is not None
        return float(f"{state.mixture.covariance_values.mean() * factor:.3g}")

    def get_objective(self, parameters: Parameters) -> Objective:
        return LogLikelihood("log-likelihood")

    def check_limits(self, points: Floats, k: int, parameters: Parameters) -> None:
        if self.covariance == "full" and k * points.shape[1] ** 2 > _MAX_FULL_COVARIANCE_VALUES:
            raise InputError(
                f"{k} full covariances of {points.shape[1]:,} columns exceed the limit of "
                f"{_MAX_FULL_COVARIANCE_VALUES:,} values. Use --covariance diagonal."
            )

    def create_optimizer(self, points: Floats, parameters: Parameters) -> Optimizer | None:
        if self.covariance == "fixed" or self.variance is not None:
            return None
        return MixtureOptimizer(points, self.covariance)

    def predict_labels(self, points: Floats, state: State, parameters: Parameters) -> Labels:
        assert isinstance(state.model, MixtureParameters)
        return state.model.predict_labels(points)

    def compute_bic(self, state: State, point_count: int) -> float:
        """Return the BIC of `state`: -2 * log-likelihood + free parameters * log(`point_count`)."""
        assert state.objective is not None
        k, d = state.centroids.shape
        covariance_parameter_count = {
            "full": d * (d + 1) // 2,
            "diagonal": d,
            "spherical": 1,
            "fixed": 0,
        }[self.covariance]
        free_weight_count = 0 if self.covariance == "fixed" else k - 1
        return float(
            2 * state.objective
            + (k * (d + covariance_parameter_count) + free_weight_count) * log(point_count)
        )

    def complete_initialization(
        self, points: Floats, state: State, parameters: Parameters, is_explicit: bool
    ) -> State:
        """Return `state` with the initial mixture.

        Explicit means and initial labels are assumed to approximate the clusters, so the weights
        and covariances are fitted to them, unless the variance is given or fixed.
        """
        covariance_model, labels = CovarianceModel(points, self.covariance), state.labels
        mixture = self._build_default_mixture(state.centroids, covariance_model)
        if (
            (is_explicit or labels is not None)
            and self.variance is None
            and self.covariance != "fixed"
        ):
            initial_labels = (
                find_nearest_centroids(points, state.centroids, parameters.metric)[0]
                if labels is None
                else labels
            )
            mixture = self._fit_to_labels(points, initial_labels, mixture, covariance_model)
        if labels is None:
            return replace(state, model=mixture)
        return _build_mixture_state(
            "start", 0, points, mixture, labels, run_e_step(points, mixture)
        )

    def build_edit_state(
        self,
        points: Floats,
        previous_state: State,
        centroids: Floats,
        labels: Labels | None,
        parameters: Parameters,
    ) -> State:
        mixture = get_mixture(previous_state)
        if mixture is None or len(centroids) != len(previous_state.centroids):
            mixture = get_mixture(
                self.complete_initialization(
                    points, State("start", 0, centroids), parameters, is_explicit=True
                )
            )
        assert mixture is not None
        mixture = replace(mixture, means=centroids)
        if labels is None:
            return State("edit", previous_state.iteration, centroids, model=mixture)
        return _build_mixture_state(
            "edit", previous_state.iteration, points, mixture, labels, run_e_step(points, mixture)
        )

    def resume_from_state(
        self, points: Floats, state: State, parameters: Parameters, seed: int | None
    ) -> Iterator[State]:
        assert isinstance(state.model, MixtureParameters)
        covariance_model, mixture, labels = (
            CovarianceModel(points, self.covariance),
            state.model,
            state.labels,
        )
        statistics, gain = run_e_step(points, mixture), np.inf
        first_iteration = state.iteration + (not state.is_assign)
        last_iteration = state.iteration + parameters.max_iter
        for iteration in range(first_iteration, last_iteration + 1):
            # E-step: report the responsibilities, computed with the previous log-likelihood.
            if iteration > state.iteration:
                assigned = _build_mixture_state(
                    "assign", iteration, points, mixture, statistics.labels, statistics
                )
                assigned = assigned.with_moves_since(labels)
                tolerance = _CONVERGENCE_TOLERANCE * len(points) + 1e-13 * abs(
                    statistics.log_likelihood
                )
                if gain <= tolerance and assigned.moved <= len(points) // 10_000:
                    yield replace(assigned, converged=True)
                    return
                yield assigned
            # M-step: fit each component to the points, weighted by its responsibilities.
            mixture, labels, previous_statistics = (
                covariance_model.run_m_step(mixture, statistics),
                statistics.labels,
                statistics,
            )
            statistics = run_e_step(points, mixture)
            gain = statistics.log_likelihood - previous_statistics.log_likelihood
            updated = _build_mixture_state("update", iteration, points, mixture, labels, statistics)
            yield replace(updated, stopped="max_iter") if iteration == last_iteration else updated

    def _build_default_mixture(
        self, means: Floats, covariance_model: CovarianceModel
    ) -> MixtureParameters:
        """Return a mixture with `means` (k, d), equal weights and identical covariances.

        The default is the covariance of the full dataset, which recovers clusters most often.
        """
        k, variance = len(means), self.variance
        if variance is None and self.covariance == "fixed":
            variance = float(f"{covariance_model.mean_variance / (2 * k):.1g}")
        covariance = (
            covariance_model.data_covariance
            if variance is None
            else covariance_model.build_spherical_covariance(variance)
        )
        return MixtureParameters(np.full(k, 1 / k), means, np.repeat(covariance[None], k, axis=0))

    def _fit_to_labels(
        self,
        points: Floats,
        labels: Labels,
        default_mixture: MixtureParameters,
        covariance_model: CovarianceModel,
    ) -> MixtureParameters:
        """Return `default_mixture` with weights and covariances fitted to `labels`.

        A cluster whose covariance is singular keeps the default covariance.
        """
        statistics = run_e_step(points, default_mixture, labels)
        fitted = covariance_model.run_m_step(default_mixture, statistics)
        covariance_values, floored_components = (
            fitted.covariance_values.copy(),
            list(fitted.floored_components),
        )
        covariance_values[floored_components] = default_mixture.covariance_values[
            floored_components
        ]
        counts = np.maximum(statistics.counts, 1)
        return MixtureParameters(counts / counts.sum(), default_mixture.means, covariance_values)


def _build_mixture_state(
    phase: Phase,
    iteration: int,
    points: Floats,
    mixture: MixtureParameters,
    labels: Labels,
    statistics: SufficientStatistics,
) -> State:
    totals, objective = ClusterTotals(points, mixture.means, labels), -statistics.log_likelihood
    return State(
        phase,
        iteration,
        mixture.means,
        labels,
        totals.sizes,
        totals.sse,
        objective,
        model=mixture,
    )
