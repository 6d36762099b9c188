"""The encoding of canvases as PDF, SVG and raster images. All output is reproducible."""

import re
from html import escape
from io import BytesIO, StringIO
from typing import BinaryIO

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from PIL import Image
lazy import pypdf

from asciikmeans.renderers.matplotlib.canvas import POINTS_PER_INCH, Box, Canvas
from asciikmeans.renderers.matplotlib.fonts import MONOSPACE_FAMILY, SANS_FAMILY

_RASTERIZED_DPI = 170  # for large scatters inside vector formats
_MAX_PIXELATED_SIZE = 512  # pixels
_CSS_FONT_FALLBACKS = {
    SANS_FAMILY: "Verdana, sans-serif",  # Verdana has nearly the same widths
    MONOSPACE_FAMILY: "Menlo, Consolas, monospace",
}


class PdfWriter:
    """Writes canvases to `file` as the pages of one PDF."""

    def __init__(self, file: BinaryIO, title: str) -> None:
        self._file, self._buffer = file, BytesIO()
        metadata = {"Title": title, "Creator": "asciikmeans", "CreationDate": None}
        self._pages = PdfPages(self._buffer, metadata=metadata)
        self._bookmarks: list[tuple[str, int]] = []

    def add_page(self, canvas: Canvas, bookmark: str = "") -> None:
        """Add `canvas`, and an outline entry if `bookmark` differs from the previous one."""
        if bookmark and bookmark not in [label for label, _ in self._bookmarks[-1:]]:
            self._bookmarks.append((bookmark, self._pages.get_pagecount()))
        self._pages.savefig(canvas.figure, dpi=_RASTERIZED_DPI)

    def close(self) -> None:
        """Write the file. Call it in `plot_style_context`, which selects the font type."""
        self._pages.close()
        if len(self._bookmarks) < 2:
            self._file.write(self._buffer.getvalue())
            return
        document = pypdf.PdfWriter(self._buffer, incremental=True)  # matplotlib has no outlines
        for label, page_index in self._bookmarks:
            document.add_outline_item(title=label, page_number=page_index)
        document.write(self._file)


def encode_svg(canvas: Canvas, title: str = "", crop_box: Box | None = None) -> str:
    """Return `canvas`, or its part `crop_box`, as a compact `svg` element."""
    buffer, box = StringIO(), crop_box or canvas.box
    metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    canvas.figure.savefig(buffer, format="svg", dpi=_RASTERIZED_DPI, metadata=metadata)
    body = buffer.getvalue().partition("</defs>")[2]  # the first definition is only a style sheet
    body = re.sub(r"<[^>]*>\s*", _minify_tag, body).strip()
    geometry = " ".join(f"{value:.0f}" for value in box)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{box.width:.0f}pt" '
        f'height="{box.height:.0f}pt" viewBox="{geometry}" stroke-linejoin="round" '
        f'style="white-space:pre">{f"<title>{escape(title)}</title>" if title else ""}{body}'
    )


def rasterize_canvas(canvas: Canvas, pixel_width: int) -> Image.Image:
    """Return `canvas` as an RGB image that is `pixel_width` wide."""
    canvas.figure.set_dpi(pixel_width / canvas.box.width * POINTS_PER_INCH)
    pixels, size = FigureCanvasAgg(canvas.figure).print_to_buffer()
    return Image.frombuffer("RGBA", size, pixels).convert("RGB")


def _minify_tag(match: re.Match[str]) -> str:
    """Return the tag with rounded coordinates, no unused id, and portable font families."""
    tag = match[0].rstrip().replace("xlink:href", "href")
    if tag.startswith("<image"):
        tag = re.sub(r' id="\w+"|(?<=base64,)\s+', "", tag)
        # A large image is reduced on screen, which without smoothing would break its thin lines.
        is_small = all(
            float(size) <= _MAX_PIXELATED_SIZE
            for size in re.findall(r'(?:width|height)="([\d.]+)', tag)
        )
        return tag if is_small else re.sub(r' style="image-rendering[^"]*"', "", tag)
    tag = re.sub(r'^<g id="[^"]*"', "<g", " ".join(tag.split()))
    for family, fallbacks in _CSS_FONT_FALLBACKS.items():
        tag = (
            re.sub(rf"'{family}'[^;\"]*(?<=')", rf"\g<0>, {fallbacks}", tag, count=1)
            if f"font-family: '{family}'" in tag
            else tag
        )
    return re.sub(r"(\.\d\d)\d+", r"\1", tag)
