"""Input size limits, which are checked before memory is allocated."""

from asciikmeans.errors import InputError

MAX_POINTS = 5_000_000
MAX_VALUES = 50_000_000
MAX_CLUSTERS = 256  # so that a label fits in one byte
MAX_FILE_BYTES = 500_000_000
MAX_RUN_BYTES = 2_000_000_000  # a saved run holds up to MAX_VALUES numbers as text, plus steps
MAX_PIXELS = 100_000_000
MAX_RESTARTS = 100_000
MAX_SEED = 2**256  # large enough for numpy's 128-bit entropy and for a hash


def check_table_size(point_count: int, column_count: int) -> None:
    """Raise `InputError` if a (`point_count`, `column_count`) table exceeds a size limit."""
    if point_count > MAX_POINTS:
        raise InputError(
            f"{point_count:,} points exceed the limit of {MAX_POINTS:,}. Use a sample."
        )
    if point_count * column_count > MAX_VALUES:
        raise InputError(
            f"{point_count * column_count:,} values exceed the limit of {MAX_VALUES:,}. "
            "Use fewer points or columns."
        )
