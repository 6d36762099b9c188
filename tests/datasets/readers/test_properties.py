"""Property-based tests for the dataset readers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asciikmeans.errors import InputError
from tests.datasets.readers.helpers import read_test_dataset

pytestmark = pytest.mark.filterwarnings("error")
deterministic_settings = settings(derandomize=True, database=None, deadline=None, max_examples=300)
TEXT_FRAGMENTS = [
    *'\n\n\n,,;\t |"#*[]{}:-.012a\0é',
    "1,5",
    "2020",
    "NA",
    "Total",
    "id",
    "1e999",
    "sep=",
]
texts = st.lists(st.sampled_from(TEXT_FRAGMENTS), max_size=40).map("".join)
magic_numbers = st.sampled_from([b"", b"\x93NUMPY\x01\x00", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"])


def assert_parses_or_raises_input_error(content):
    """Assert that `content` yields finite points or an `InputError` of at most two lines."""
    try:
        data = read_test_dataset(content)
    except InputError as error:
        assert str(error).count("\n") <= 1
    else:
        assert np.isfinite(data.points).all()
        assert sum(used for _, used in data.source_table.iter_rows()) == len(data) > 0


@deterministic_settings
@given(texts | st.builds(bytes.__add__, magic_numbers, st.binary(max_size=40)))
def test_arbitrary_content_is_parsed_or_raises_input_error(content):
    assert_parses_or_raises_input_error(content)


@deterministic_settings
@given(
    st.lists(st.lists(st.integers(-9999, 9999), min_size=2, max_size=2), min_size=1, max_size=7),
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", " .", " ,"]),
)
def test_formatted_numbers_round_trip(rows, separators):
    delimiter, decimal = separators
    cells = [["a", "b"], *([f"{n / 100:.2f}".replace(".", decimal) for n in row] for row in rows)]
    data = read_test_dataset("\n".join(map(delimiter.join, cells)), missing=())
    assert data.points.tolist() == [[n / 100 for n in row] for row in rows]


NOTATION_FRAGMENTS = [
    *"\n\n(()),,[]; |'\\%{-.159aA",
    "|---|",
    "-9999",
    "Max",
    "Total",
    "True",
    "1.500",
    "...",
]
PREFIXES = [
    "",
    "(1,2)\n",
    "[[1 2]\n",
    "a|b\n--|--\n",
    "@attribute a real\n@data\n",
    "class,b\n1,2\n",
]


@settings(deterministic_settings, max_examples=600)
@given(st.sampled_from(PREFIXES), st.lists(st.sampled_from(NOTATION_FRAGMENTS), max_size=30))
def test_arbitrary_notation_is_parsed_or_raises_input_error(prefix, fragments):
    assert_parses_or_raises_input_error(prefix + "".join(fragments))
