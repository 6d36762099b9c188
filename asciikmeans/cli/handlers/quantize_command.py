"""The `quantize` command, which writes an image reduced to k colors."""

from math import sqrt
from pathlib import Path

from asciikmeans.cli.console import run_with_progress, stream_to_stdout
from asciikmeans.cli.shared_options import CommandOptions
from asciikmeans.datasets.builtin.catalog import PHOTO_FILE
from asciikmeans.datasets.images import decode_frames, is_image
from asciikmeans.datasets.readers.byte_input import read_input_bytes
from asciikmeans.errors import InputError, UsageError
from asciikmeans.explanations.cluster_descriptions import compute_bits_per_pixel
from asciikmeans.exporters.quantization import (
    QuantizationResult,
    check_format_supports_frames,
    quantize_frames,
    write_frames,
)
from asciikmeans.runs.data_sources import generate_seed
from asciikmeans.runs.file_system import (
    check_output_is_not_input,
    check_overwrite_allowed,
    open_atomic_writer,
    resolve_source,
)
from asciikmeans.text import format_count, sanitize_text
from asciikmeans.work import Progress, Work

_PALETTE_FORMATS_BY_SUFFIX = {".png": "PNG", ".gif": "GIF"}


def run_quantize_command(options: CommandOptions) -> None:
    image_argument, path, k = options["image"], Path(options["output"]), options["k"]
    source = str(PHOTO_FILE) if image_argument == "photo" else image_argument
    if path.suffix.lower() not in _PALETTE_FORMATS_BY_SUFFIX:
        raise UsageError(f"'{path.name}' must end in .png or .gif, which can hold a palette.")
    check_output_is_not_input(resolve_source(source), path)
    check_overwrite_allowed(path, options["force"])
    content, name = read_input_bytes(source), sanitize_text(Path(image_argument).name)
    if not is_image(content):
        raise InputError(f"{name} is not a JPEG, PNG, GIF, WebP, AVIF, BMP, TIFF or Netpbm image.")
    seed = generate_seed() if options["seed"] is None else options["seed"]

    def quantize_and_write() -> Work[QuantizationResult]:
        frames, image_format = (
            list(decode_frames(content, name)),
            _PALETTE_FORMATS_BY_SUFFIX[path.suffix.lower()],
        )
        check_format_supports_frames(frames, name, image_format)
        result = yield from quantize_frames(frames, name, k, seed)
        yield Progress("writing")
        with open_atomic_writer(path, options["force"]) as file:
            write_frames(result.frames, file, image_format)
        return result

    frames, pixel_count, sse = run_with_progress("reading", quantize_and_write())
    image = frames[0]
    frame_count_text = f"{len(frames):,} frames of " if len(frames) > 1 else ""
    alpha_text = ", plus alpha" if image.mode == "RGBA" else ""
    lines = (
        f"{sanitize_text(str(path))}: {frame_count_text}{image.width}x{image.height} pixels in "
        f"{format_count(k, 'colour')}, {format_count(compute_bits_per_pixel(k), 'bit')} "
        f"each{alpha_text} (seed {seed}).",
        f"Loss: SSE {sse}; "
        f"a pixel is off by {sqrt(sse / pixel_count):.1f} (root mean square, 0-255).",
        f"Size: {len(content):,} bytes before, {path.stat().st_size:,} bytes now.",
    )
    stream_to_stdout(f"{line}\n" for line in lines)
