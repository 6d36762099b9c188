"""The base class of the panels that make up a figure, and the panels of plain text."""

from dataclasses import dataclass

from asciikmeans.arrays import Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Panel:
    """The base class of all panels. Each renderer registers one function per subclass."""

    title: str = ""
    score: str = ""  # a result that is shown with the title, such as "SSE 12"

    def split_into_parts(self) -> tuple[Panel, ...]:
        """Return the parts that a renderer may lay out independently."""
        return (self,)

    def describe_content(self) -> str:
        """Return sentences that describe the content, for a screen reader."""
        return ""

    @property
    def centroid_colors(self) -> Floats | None:
        """The RGB color of each cluster, shape (k, 3), if the centroids are colors."""
        return None


@dataclass(frozen=True, eq=False)
class Placeholder(Panel):
    """A short message in place of content that does not exist at this position."""

    text: str


@dataclass(frozen=True, eq=False)
class TextPanel(Panel):
    """Text that fills the figure, and replaces its explanation."""

    text: str
