"""Helpers that read a dataset from in-memory content."""

from asciikmeans.datasets.readers.dispatch import read_dataset
from asciikmeans.datasets.readers.table import ReadOptions


def read_test_dataset(content, **options):
    """Read a dataset named "data" from `content` (str or bytes) with the given read `options`."""
    content = content.encode() if isinstance(content, str) else content
    return read_dataset(content, "data", ReadOptions(**options))


def read_inline_table(text, **options):
    """Read a dataset from `text`, in which "/" separates rows."""
    return read_test_dataset(text.replace("/", "\n"), **options)
