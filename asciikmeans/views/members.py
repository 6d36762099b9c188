"""The view of one cluster's members, for datasets of images."""

from asciikmeans.arrays import Integers
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.kinds import ImageRowsKind
from asciikmeans.errors import InputError
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.panel import Panel, Placeholder
from asciikmeans.runs.run import Run
from asciikmeans.text import format_centroid_label, format_count
from asciikmeans.views.profile import BaseProfileView
from asciikmeans.views.view import ViewContext
lazy from asciikmeans.figures.images import Tile, TileGrid, TileRows


class MembersView(BaseProfileView):
    """A centroid with its nearest members above and its farthest below, one cluster per page."""

    name = "members"
    alt_text_prefix = "The nearest and farthest members of a cluster,"
    key = "O"
    summary = "open a cluster: its nearest and farthest members"
    tab_hint = "next cluster"

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        if not self.can_display(self.run):
            raise InputError("Clusters are opened where each point is an image. Try B, or i.")

    @classmethod
    def can_display(cls, run: Run) -> bool:
        return isinstance(run.dataset.kind, ImageRowsKind)

    def build_panels(self, position: int, display: DisplayOptions) -> tuple[Panel, ...]:
        profiles, dataset = self.get_profiles(position), self.run.get_dataset_at(position)
        if profiles is None:
            return (Placeholder("no members"),)
        cluster = self.page_index % len(profiles.clusters)
        profile, label = profiles.clusters[cluster], format_centroid_label(cluster)
        centroid = dataset.to_original_units(
            self.run.get_state_summary(position).centroids[cluster]
        )
        nearest_rows = profile.nearest_members[: (profile.size + 1) // 2]
        farthest_rows = profile.farthest_members[: profile.size // 2]
        rows = (
            [
                Tile(centroid, [f"{label} centroid", label]),
                *_build_member_tiles(dataset, nearest_rows, "near"),
            ],
            _build_member_tiles(dataset, farthest_rows, "far"),
        )
        return (TileRows([TileGrid(dataset, tiles, len(tiles)) for tiles in rows if tiles]),)

    def get_explanation(self, position: int) -> Explanation:
        if (profiles := self.get_profiles(position)) is None:
            return super().get_explanation(position)
        cluster = self.page_index % len(profiles.clusters)
        size_label = format_count(profiles.clusters[cluster].size, "image")
        sentences = ("Above are the nearest to its centroid, and below the farthest.",)
        return Explanation(f"{format_centroid_label(cluster)} has {size_label}.", sentences)


def _build_member_tiles(dataset: Dataset, rows: Integers, label_prefix: str) -> list[Tile]:
    def format_labels(row: int) -> list[str]:
        classes = dataset.classes
        name = f'"{classes.names[classes.indices[row]]}"' if classes else dataset.get_row_name(row)
        return [f"{label_prefix} {name}", label_prefix]

    return [Tile(dataset.points[row], format_labels(row)) for row in rows.tolist()]
