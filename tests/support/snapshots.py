"""The snapshot format: a frame's glyphs, a letter for each cell's style, and a legend."""

from string import ascii_letters, digits

from asciikmeans.renderers.terminal.canvas import styles

FOREGROUND_NAMES = (
    "TEXT DIM FAINT STRONG ACCENT WARNING INVERSE MARKED TRACE SPARSE NORMAL DENSE "
    "MEDIUM_CONFIDENCE LOW_CONFIDENCE"
)
BACKGROUND_NAMES = "DEFAULT_BACKGROUND PANEL HIGHLIGHT CURSOR SELECTION_BAND BAR TINT SOLID"
LEGEND_LETTERS = "." + ascii_letters + digits + "".join(map(chr, range(0xC0, 0x17F)))


def get_style_name(style_id, names):
    """Return the name, from the space-separated `names`, of the range that contains `style_id`."""
    base_id, name = max(
        (candidate_id, name)
        for name in names.split()
        if (candidate_id := getattr(styles, name)) <= style_id
    )
    return name.lower() if base_id < 16 else f"{name.lower()} {style_id - base_id}"


def format_snapshot(rows):
    """Return the snapshot text of `rows`, which hold a (glyph, style name) pair per cell."""
    letters = {}
    style_rows = [
        [letters.setdefault(style, LEGEND_LETTERS[len(letters)]) for _, style in row]
        for row in rows
    ]
    glyphs = ["".join(glyph for glyph, _ in row) for row in rows]
    legend = [f"{letter} {style}" for style, letter in letters.items()]
    return "\n".join(
        [*(f"{row}|" for row in glyphs), "", *map("".join, style_rows), "", *legend, ""]
    )


def format_frame_snapshot(frame):
    def describe_cell(glyph, foreground, background):
        background_name = f"on {get_style_name(background, BACKGROUND_NAMES)}"
        return (
            glyph,
            background_name
            if glyph == " "
            else f"{get_style_name(foreground, FOREGROUND_NAMES)} {background_name}",
        )

    rows = zip(
        frame.glyphs.tolist(), frame.foreground.tolist(), frame.background.tolist(), strict=True
    )
    return format_snapshot([list(map(describe_cell, *row, strict=False)) for row in rows])
