"""Style roles of cells. `palettes.py` maps each role to a color."""

# Foreground roles. TRACE to LOW_CONFIDENCE each start a range with one role per hue, plus one for
# NO_CLUSTER.
(
    TEXT,
    DIM,
    FAINT,
    STRONG,
    ACCENT,
    WARNING,
    INVERSE,
    MARKED,
    PIXEL_LOW_CONTRAST,
    PIXEL_HIGH_CONTRAST,
) = range(10)
TRACE, SPARSE, NORMAL, DENSE = 16, 32, 48, 64
MEDIUM_CONFIDENCE, LOW_CONFIDENCE = 80, 96  # mixture points with a low responsibility

# Background roles. TINT and SOLID each start a per-hue range.
DEFAULT_BACKGROUND, PANEL, HIGHLIGHT, CURSOR, SELECTION_BAND, BAR = range(6)
SHADE = 10  # plus a shade from -3 to 3, for heat maps
TINT, SOLID = 16, 32
# A background may also be a pixel's color: this flag plus 0xRRGGBB. On such a background,
# PIXEL_LOW_CONTRAST keeps the image recognizable, and PIXEL_HIGH_CONTRAST keeps text legible.
RGB_COLOR_FLAG = 1 << 24
