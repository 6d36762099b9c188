"""This module decodes images with Pillow and converts their pixels to datasets."""

import io
import re
import warnings
from collections.abc import Iterator
from math import ceil, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from PIL import Image, ImageOps, ImageSequence
lazy from PIL.Image import Resampling

from asciikmeans.arrays import Mask
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.kinds import ImageKind
from asciikmeans.errors import InputError
from asciikmeans.limits import MAX_PIXELS
from asciikmeans.text import format_count

Pixels = NDArray[np.uint8]

RGB_CHANNELS = ("red", "green", "blue")
MAX_SAMPLED_PIXELS = 100_000  # larger images are downsampled
_IMAGE_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF", "PPM")
_IMAGE_SIGNATURES = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4}|II[*+]\0|MM\0[*+]|.{4}ftyp",
    re.DOTALL,
)
_NETPBM_HEADER = re.compile(rb"P([1-6])((?:\s|#.*+)++)(\d{1,9})((?:\s|#.*+)++)(\d{1,9})\s")
_GDAL_NODATA_TAG = 42113
_WHITE_LEVELS = (1, 255, 1023, 4095, 16383, 65535)


def is_image(content: bytes) -> bool:
    return bool(_IMAGE_SIGNATURES.match(content)) or _is_netpbm(content)


def _is_netpbm(content: bytes) -> bool:
    """Return whether `content` is a Netpbm image, not a table whose first point is named P1."""
    if not (header := _NETPBM_HEADER.match(content)):
        return False
    if b"\n" in header[2] and b"\n" not in header[4]:
        return True
    format_number, body = int(header[1]), content[header.end() :]
    value_count = int(header[3]) * int(header[5]) * (3 if format_number in (3, 6) else 1)
    if format_number == 4:
        return len(body) == ceil(int(header[3]) / 8) * int(header[5])
    if format_number > 4:
        maxval_match = re.match(rb"\s*\d+\s", body)
        return maxval_match is not None and len(body) - maxval_match.end() in (
            value_count,
            2 * value_count,
        )
    return not re.search(rb"[^\s\d]", body) and len(body.split()) == value_count + (
        format_number != 1
    )


def is_image_array(shape: tuple[int, ...]) -> bool:
    """Return whether `shape` is that of an RGB image, (height, width, 3)."""
    return len(shape) == 3 and shape[2] == 3 and min(shape) > 1


def open_image(content: bytes, name: str) -> Image.Image:
    """Return the first frame of `content`, with its EXIF orientation applied."""
    return next(decode_frames(content, name))


def decode_frames(content: bytes, name: str) -> Iterator[Image.Image]:
    """Yield each frame of `content`, EXIF-oriented, and enforce `MAX_PIXELS` on their total."""

    size_error_message = (
        f"{name} exceeds the limit of {MAX_PIXELS // 10**6} megapixels. Make it smaller."
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_IMAGE_FORMATS)
        pixel_count = 0
        for frame in ImageSequence.Iterator(image):
            if (pixel_count := pixel_count + frame.width * frame.height) > MAX_PIXELS:
                raise InputError(size_error_message)
            with warnings.catch_warnings(action="ignore"):
                frame.load()
                if nodata := getattr(frame, "tag_v2", {}).get(_GDAL_NODATA_TAG):
                    frame.info["nodata"] = float(nodata)
                oriented_frame = ImageOps.exif_transpose(frame)
            yield oriented_frame
            if image.format == "MPO":  # Later MPO frames are previews and depth maps.
                return
    except Image.DecompressionBombError:
        raise InputError(size_error_message) from None
    except InputError, MemoryError:
        raise
    except Exception:  # Pillow's decoders raise many exception types.
        if content[4:8] == b"ftyp" and b"avi" not in content[8:32]:
            raise InputError(f"{name} is a HEIC or video file. Save it as JPEG.") from None
        raise InputError(f"{name} is a truncated or damaged image. Download it again.") from None


def convert_to_rgb(image: Image.Image) -> NDArray[Any]:
    """Return `image` as (height, width, 3) RGB in [0, 255], plus alpha if it has transparency.

    Gray levels deeper than 8 bits stay fractional, so that distinct levels remain distinct.
    """
    if image.mode.startswith(("I", "F")):  # Pillow would clip these modes instead of scaling.
        nodata = image.info.get("nodata", image.info.get("transparency"))
        return _scale_to_display(np.asarray(image)[..., None], nodata)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    if mode == "RGB" and image.mode != "P" and "nodata" in image.info:
        has_data = (pixels != image.info["nodata"]).any(axis=2)
        return np.dstack([pixels, has_data * np.uint8(255)])
    return pixels


def _scale_to_display(samples: NDArray[Any], nodata: float | None) -> NDArray[Any]:
    """Map (height, width, channels) `samples` to RGBA, with invalid values transparent."""
    with np.errstate(all="ignore"):
        is_valid = np.isfinite(samples) & (samples != nodata)
        values = samples.astype(np.float64)
    is_valid &= ~np.isin(values, (-9999, -32768)) & (values > -1e38)  # undeclared no-data codes
    has_data = is_valid.all(axis=2)
    valid_values = values[has_data]
    low, high = (
        (float(valid_values.min()), float(valid_values.max())) if valid_values.size else (0.0, 0.0)
    )
    white_level = next((level for level in _WHITE_LEVELS if high <= level), high)
    # The bit depth gives the scale, unless that would leave most of the visible range unused.
    used_range = high if white_level <= 255 else high - low
    black_level, white_level = (
        (0, white_level)
        if (low >= 0 and used_range >= white_level / 4) or low == high
        else (low, high)
    )
    values[~has_data] = black_level
    scaled = ((values - black_level) * 255 / (white_level - black_level)).clip(0, 255).round(4)
    return np.dstack([np.broadcast_to(scaled, (*has_data.shape, 3)), has_data * 255])


def find_opaque_pixels(pixels: NDArray[Any], name: str, threshold: float = 0.5) -> Mask | None:
    """Return a flat mask of the `pixels` with nonzero alpha of at least `threshold` * max alpha.

    The result is None if every pixel qualifies.
    """
    if pixels.shape[-1] == 3:
        return None
    alpha = pixels[..., 3].ravel()
    if not (max_alpha := int(alpha.max())):
        raise InputError(f"{name} is fully transparent, so it has no colours to cluster.")
    is_opaque = alpha >= max(ceil(max_alpha * threshold), 1)
    return None if is_opaque.all() else is_opaque


def read_image(content: bytes, name: str) -> Dataset:
    return _sample_pixels(open_image(content, name), name)


def read_image_array(array: NDArray[Any], name: str) -> Dataset:
    """Return the pixels of `array`, shape (height, width, 3), of any numeric dtype."""

    if array.dtype != np.uint8:
        array = _scale_to_display(array, None).round().astype(np.uint8)
    return _sample_pixels(Image.fromarray(array), name)


def _sample_pixels(image: Image.Image, name: str) -> Dataset:

    width, height = image.size
    notes = [f"{name} is an image of {width}x{height} pixels, clustered by colour."]
    if width * height > MAX_SAMPLED_PIXELS:
        scale = sqrt(MAX_SAMPLED_PIXELS / (width * height))
        sample_width = min(max(int(width * scale), 1), MAX_SAMPLED_PIXELS)
        size = sample_width, min(max(int(height * scale), 1), MAX_SAMPLED_PIXELS // sample_width)
        # Interpolation would create colors that are not in the image.
        image = image.resize(size, Resampling.NEAREST)
        notes.append(f"The run is on an even sample of {size[0]}x{size[1]}.")
    pixels = convert_to_rgb(image)
    colors = pixels.reshape(image.width * image.height, -1)[:, :3]
    if (is_opaque := find_opaque_pixels(pixels, name)) is not None:
        colors = colors[is_opaque]
        omitted_text = format_count(len(is_opaque) - len(colors), "transparent or no-data pixel")
        notes.append(f"Left out: {omitted_text}.")
    kind = ImageKind(image.size, (width, height), is_opaque)
    return Dataset(name, colors.astype(np.float64), RGB_CHANNELS, notes=tuple(notes), kind=kind)
