"""Descriptions of cluster profiles, and of the compression that color quantization achieves."""

import numpy as np

from asciikmeans.datasets.coordinate_text import list_top_terms
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.state import State
from asciikmeans.evaluation.profiles import ClusterProfile
from asciikmeans.text import capitalize_first, format_centroid_label, format_count


def compute_bits_per_pixel(color_count: int) -> int:
    return max((color_count - 1).bit_length(), 1)


def compute_space_savings(pixel_count: int, color_count: int) -> float:
    """Return the fraction of space saved relative to 24 bits per pixel, counting the palette."""
    return 1 - (pixel_count * compute_bits_per_pixel(color_count) + 24 * color_count) / (
        24 * pixel_count
    )


def format_compression_label_variants(pixel_count: int, color_count: int) -> list[str]:
    """Return alternative labels for the compression result, from longest to shortest."""
    bits_text, savings_text = (
        format_count(compute_bits_per_pixel(color_count), "bit"),
        f"{max(compute_space_savings(pixel_count, color_count), 0):.0%} saved",
    )
    return [
        f"{format_count(color_count, 'colour')}: {bits_text} per pixel, {savings_text}",
        f"{bits_text} per pixel, {savings_text}",
        f"{bits_text}, {savings_text}",
    ]


_HIGH_Z_SCORE, _VERY_HIGH_Z_SCORE = 0.5, 1.5  # standard deviations
_MAX_DESCRIBED_FEATURES, _MAX_DESCRIBED_TERMS = 3, 5


def describe_cluster_profile(profile: ClusterProfile, dataset: Dataset) -> str:
    """Describe the largest z-scores of `profile` in a sentence such as "High income, low age"."""
    if not profile.size:
        return "No points."
    if dataset.kind.is_text:
        return f"{', '.join(list_top_terms(dataset, profile.means, _MAX_DESCRIBED_TERMS))}."
    feature_phrases = []
    for column in np.argsort(-np.abs(profile.z_scores), kind="stable")[
        :_MAX_DESCRIBED_FEATURES
    ].tolist():
        if abs(z_score := profile.z_scores[column]) >= _HIGH_Z_SCORE:
            intensifier = "very " if abs(z_score) >= _VERY_HIGH_Z_SCORE else ""
            name = dataset.columns[column].replace("_", " ")
            feature_phrases.append(f"{intensifier}{'high' if z_score > 0 else 'low'} {name}")
    return capitalize_first(", ".join(feature_phrases) or "about average in every column") + "."


def describe_typical_rows(profile: ClusterProfile, dataset: Dataset, max_rows: int = 3) -> str:
    """Name up to `max_rows` members of `profile` that are nearest to its centroid."""
    names = [dataset.get_row_name(row) for row in profile.nearest_members[:max_rows].tolist()]
    if dataset.kind.is_text:
        return " ".join(["Typical:", *(f'"{name}"' for name in names)]) if names else ""
    return f"Typical: {', '.join(names)}." if names else ""


def describe_top_terms(dataset: Dataset, state: State) -> str:
    """List the terms with the largest weights in each centroid of `state`."""
    term_count = 3 if len(state.centroids) <= 5 else 2
    terms = (", ".join(list_top_terms(dataset, vector, term_count)) for vector in state.centroids)
    return " ".join(f"{format_centroid_label(index)} {text}." for index, text in enumerate(terms))
