"""Display options, which control how a step is drawn, and parsers for them."""

from dataclasses import dataclass
from enum import Enum, auto

from asciikmeans.arrays import Floats
from asciikmeans.errors import UsageError, suggest_close_match
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.text import sanitize_text

RequiredExtent = tuple[tuple[float, float], ...]  # projected (x, y) that a plot must include

OVERLAYS = ("regions", "trails", "lines", "moved", "chances", "digits")
DEFAULT_OVERLAYS = frozenset({"regions", "moved", "chances"})


class ColorDepth(Enum):
    """The number of colors that the output supports."""

    TRUECOLOR = "truecolor"
    EIGHT_BIT = "256"
    SIXTEEN = "standard"
    NONE = "none"

    @property
    def has_tints(self) -> bool:
        """Whether there are enough colors for tinted backgrounds."""
        return self in (ColorDepth.TRUECOLOR, ColorDepth.EIGHT_BIT)


class TextLineMode(Enum):
    """The lines of text that are drawn around the content."""

    ALL = auto()
    NO_EXPLANATION = auto()  # an HTML export shows the explanation as HTML text
    NONE = auto()


@dataclass(frozen=True)
class DisplayOptions:
    """The user's display settings and the player's transient state, such as the cursor."""

    overlays: frozenset[str] = DEFAULT_OVERLAYS
    theme: str = "dark"
    color_depth: ColorDepth = ColorDepth.TRUECOLOR
    present: bool = False
    axes: tuple[int, int] | None = None  # column indices; None selects principal components
    show_numbers_panel: bool | None = None  # None shows it if there is space

    as_points: bool = False  # draw image data as a scatter plot
    squared: bool = False  # the distance table shows the terms that the objective sums
    text_line_mode: TextLineMode = TextLineMode.ALL
    show_key_hints: bool = False  # true in the player; exports have no key bindings
    page_index: int | None = 0  # the current page of paged content; set by the view
    title: str = ""  # overrides the dataset's name
    explanation: Explanation | None = None  # overrides the view's explanation
    reserved_caption: str = ""  # space is reserved for it, so that the plot does not move
    truncation_marker: str = "..."  # ends a truncated explanation; may name the key to expand it

    mode_explanation: Explanation | None = None  # overrides the text without changing the layout
    marked_row: int | None = None  # the row index of the highlighted point
    cursor: tuple[int, int] | None = None  # (x, y) in cells, relative to the plot
    dragged_centroid: tuple[int, Floats] | None = None  # cluster index and current coordinates
    required_extent: RequiredExtent = ()
    always_label_centroids: bool = False  # even if a label hides a point
    animation_progress: float = 1.0  # 0 at the previous centroids, 1 at the current ones

    @property
    def overlay_names(self) -> list[str]:
        return [name for name in OVERLAYS if name in self.overlays]


def parse_overlays(text: str) -> frozenset[str]:
    """Return the overlay names in the comma-separated `text`, which may be "all" or "none"."""
    names = {name.strip() for name in text.split(",")} - {"none", ""}
    for name in sorted(names - {*OVERLAYS, "all"}):
        suggestion = (
            suggest_close_match(name, OVERLAYS)
            or f" Choose from {', '.join(OVERLAYS)}, all or none."
        )
        raise UsageError(f"There is no overlay '{sanitize_text(name)}'.{suggestion}")
    return frozenset(OVERLAYS if "all" in names else names)


def parse_axes(names: tuple[str, ...], columns: tuple[str, ...]) -> tuple[int, int]:
    """Return the indices in `columns` of two `names`, each a column name or a 1-based index."""
    column_indices = {str(index + 1): index for index in range(len(columns))}
    column_indices |= {name: index for index, name in enumerate(columns)}
    for name in names:
        if name not in column_indices:
            suggestion = suggest_close_match(name, columns)
            raise UsageError(
                f"axes: no clustered column is named '{sanitize_text(name)}'.{suggestion}"
            )
    if len(names) != 2 or column_indices[names[0]] == column_indices[names[1]]:
        raise UsageError("axes: name two different columns, such as 1,3.")
    return column_indices[names[0]], column_indices[names[1]]
