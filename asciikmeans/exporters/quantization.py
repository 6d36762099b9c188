"""This module quantizes a full-resolution image or animation to k colors."""

from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from asciikmeans.arrays import Floats, Mask, iter_row_blocks
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.images import RGB_CHANNELS, Pixels, convert_to_rgb, find_opaque_pixels
from asciikmeans.datasets.kinds import check_color_count
from asciikmeans.engine.kmeans.clustering import Clustering
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.rng import Rng
from asciikmeans.errors import InputError, UsageError
from asciikmeans.limits import MAX_CLUSTERS
from asciikmeans.runs.factory import create_run
from asciikmeans.runs.settings import Settings
from asciikmeans.work import Progress, Work, run_with_fixed_progress

PackedColors = NDArray[np.uint32]  # each color is 0xBBGGRR

_PALETTE_SAMPLE_SIZE = 100_000  # number of pixels sampled to fit the palette
_PIXEL_BLOCK_SIZE = 1 << 20
_MAX_GIF_SIDE = 65_535


class QuantizationResult(NamedTuple):
    """A result holds the quantized frames and their SSE relative to the original frames."""

    frames: list[Image.Image]  # palette images, or RGBA where alpha is partial
    pixel_count: int  # excludes transparent pixels
    sse: int


def check_format_supports_frames(frames: list[Image.Image], name: str, image_format: str) -> None:
    """Raise `InputError` if `image_format` cannot store the sizes or the alpha of `frames`."""
    if len({frame.size for frame in frames}) > 1:
        raise InputError(f"{name} has pages of different sizes. Quantize each page separately.")
    if image_format != "GIF":
        return
    if max(frames[0].size) > _MAX_GIF_SIDE:
        raise InputError(
            f"A GIF is at most {_MAX_GIF_SIDE:,} pixels per side, "
            f"but {name} is {frames[0].width}x{frames[0].height}. Write a .png."
        )
    if any(_has_partial_alpha(convert_to_rgb(frame)) for frame in frames):
        raise InputError(f"{name} is partly transparent, which a GIF cannot hold. Write a .png.")


def write_frames(frames: list[Image.Image], file: BinaryIO, image_format: str) -> None:
    """Write `frames` to `file` as a still image, or as an animation with their durations."""
    first_frame, *remaining_frames = frames
    options: dict[str, Any] = {}
    if remaining_frames:
        durations = [frame.info.get("duration", 100) for frame in frames]
        options = {"save_all": True, "append_images": remaining_frames, "duration": durations}
        if image_format == "PNG":
            # Unlike GIF, APNG loops indefinitely by default.
            options["loop"] = first_frame.info.get("loop", 1)
        elif "transparency" in first_frame.info:
            # Clear each frame, or it stays visible through the next frame's transparent pixels.
            options["disposal"] = 2
    first_frame.save(file, image_format, **options)


def _has_partial_alpha(pixels: NDArray[Any]) -> bool:
    return pixels.shape[-1] == 4 and bool(((pixels[..., 3] > 0) & (pixels[..., 3] < 255)).any())


def _stack_frames(frames: list[Image.Image]) -> Pixels:
    """Return `frames` as one RGBA array of shape (frame_count, height, width, 4)."""
    pixels = np.full((len(frames), frames[0].height, frames[0].width, 4), 255, np.uint8)
    for target, converted in zip(pixels, map(convert_to_rgb, frames), strict=True):
        rounded = converted if converted.dtype == np.uint8 else converted.round()
        target[..., : converted.shape[-1]] = rounded
    return pixels


def quantize_frames(
    frames: list[Image.Image], name: str, k: int, seed: int
) -> Work[QuantizationResult]:
    """Map all `frames` to one palette of `k` colors, preserving the alpha of each pixel."""
    pixels = _stack_frames(frames)
    is_opaque, has_partial_alpha = find_opaque_pixels(pixels, name, 0), _has_partial_alpha(pixels)
    if k > MAX_CLUSTERS - (is_opaque is not None and not has_partial_alpha):
        raise UsageError(
            f"k={k} is too large: a palette holds {MAX_CLUSTERS} colours, "
            "and transparency takes one."
        )
    packed_pixels = pixels.view("<u4").ravel() & np.uint32(0xFFFFFF)
    is_color_present = np.zeros(1 << 24, bool)
    for pixel_block in _iter_opaque_pixel_blocks(packed_pixels, is_opaque):
        is_color_present[pixel_block] = True
    unique_colors = np.flatnonzero(is_color_present).astype(np.uint32)
    check_color_count(name, len(unique_colors), k)
    palette = yield from _fit_palette(
        packed_pixels if is_opaque is None else packed_pixels[is_opaque], unique_colors, k, seed
    )
    # Assign each unique color once, regardless of its pixel count.
    label_by_color, error_by_color = np.zeros(1 << 24, np.uint8), np.zeros(1 << 24, np.uint32)
    for block in iter_row_blocks(len(unique_colors), 1, _PIXEL_BLOCK_SIZE // 4):
        yield Progress("mapping colours", block.start / len(unique_colors))
        points = _unpack_colors(unique_colors[block])
        labels = Clustering(points, palette, None, Parameters()).assign_points(1).labels
        assert labels is not None
        label_by_color[unique_colors[block]] = labels
        error_by_color[unique_colors[block]] = np.square(points - palette[labels]).sum(axis=1)
    sse = sum(
        int(error_by_color[pixel_block].sum(dtype=np.int64))
        for pixel_block in _iter_opaque_pixel_blocks(packed_pixels, is_opaque)
    )
    indices = np.concatenate(
        [
            label_by_color[pixel_block]
            for pixel_block in _iter_opaque_pixel_blocks(packed_pixels, None)
        ]
    )
    if is_opaque is not None and not has_partial_alpha:
        indices[~is_opaque] = len(palette)
    results = []
    for source, rgba, labels in zip(frames, pixels, indices.reshape(pixels.shape[:3]), strict=True):
        if has_partial_alpha:
            result = Image.fromarray(np.dstack([palette.astype(np.uint8)[labels], rgba[..., 3]]))
        else:
            result = _build_palette_image(labels, palette, has_transparency=is_opaque is not None)
        # Preserve the ICC profile, or the colors of wide-gamut phone photos would shift.
        preserved_keys = [
            "duration",
            "loop",
            *(["icc_profile"] * (source.mode in ("RGB", "RGBA", "P"))),
        ]
        result.info |= {key: source.info[key] for key in preserved_keys if key in source.info}
        results.append(result)
    return QuantizationResult(
        results, len(packed_pixels) if is_opaque is None else int(is_opaque.sum()), sse
    )


def _fit_palette(
    packed_pixels: PackedColors, unique_colors: PackedColors, k: int, seed: int
) -> Work[Floats]:
    """Return a (`k`, 3) palette of rounded RGB values, fitted to a sample of `packed_pixels`."""
    sample = packed_pixels
    if len(packed_pixels) > _PALETTE_SAMPLE_SIZE:
        sample = packed_pixels[
            Rng(seed, "pixels").draw_integers(len(packed_pixels), _PALETTE_SAMPLE_SIZE)
        ]
    if len(sample) < len(packed_pixels) and len(np.unique(sample)) < min(4 * k, len(unique_colors)):
        # The sample has few colors and may omit rare ones, so add a subset of unique_colors.
        sample = np.concatenate([sample, unique_colors[:: len(unique_colors) // (4 * k) + 1]])
    run = create_run(
        Dataset("", _unpack_colors(sample), RGB_CHANNELS, defaults_to_best=True),
        Settings(k=k, seed=seed),
    )
    yield from run_with_fixed_progress(Progress("choosing colours"), run.compute_steps())
    return np.rint(run.centroids)


def _build_palette_image(indices: Pixels, palette: Floats, has_transparency: bool) -> Image.Image:
    image = Image.fromarray(indices)
    image.putpalette(palette.astype(np.uint8).tobytes() + bytes(3 * has_transparency))
    if has_transparency:
        image.info["transparency"] = len(palette)
    return image


def _iter_opaque_pixel_blocks(
    packed_pixels: PackedColors, is_opaque: Mask | None
) -> Iterator[PackedColors]:
    """Yield `packed_pixels` in blocks, filtered by `is_opaque` unless it is None.

    Indexing converts uint32 to int64, so using all pixels as indices at once would allocate twice
    their size.
    """
    for block in iter_row_blocks(len(packed_pixels), 1, _PIXEL_BLOCK_SIZE):
        yield packed_pixels[block] if is_opaque is None else packed_pixels[block][is_opaque[block]]


def _unpack_colors(packed_colors: PackedColors) -> Floats:
    """Return `packed_colors` (n,) as RGB values of shape (n, 3)."""
    return np.array(
        [packed_colors & 255, packed_colors >> 8 & 255, packed_colors >> 16], np.float64
    ).T
