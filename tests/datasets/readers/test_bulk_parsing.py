"""Tests that the bulk-parsing fast paths match the row-by-row fallback."""

import random

import numpy as np
import pytest

from asciikmeans import InputError
from asciikmeans.datasets.inference import numeric_grid
from asciikmeans.datasets.readers import bulk_parsing, delimited
from asciikmeans.datasets.readers.cells import WORD, find_plain_words, parse_cell
from asciikmeans.datasets.readers.dispatch import read_dataset
from asciikmeans.datasets.readers.table import ReadOptions

CELL_FRAGMENTS = [
    *("Ann", "José", "Жук", "e", "x", "na", "N/A", "n.d.", "nan", "Inf", "none", "max", "Std. dev"),
    *(
        "Total",
        "grand",
        "合計",
        "TRUE",
        "faux",
        "US$",
        "kr",
        "zł",
        "EUR",
        "円",
        "５",
        "²",
        "#",
        "%",
    ),
    *("5", "1.5", "-", "−", "(", ")", ".", " ", "  ", "_", "\u200b", "\0", "\t", "\n", "İ", "ß"),
]


def test_find_plain_words_agrees_with_parse_cell():
    rng, plain_word_count = random.Random(1), 0
    for _ in range(3000):
        cells = ["".join(rng.choices(CELL_FRAGMENTS, k=rng.randrange(4))) for _ in range(8)]
        for cell, is_plain in zip(cells, find_plain_words(cells), strict=True):
            plain_word_count += is_plain
            assert not is_plain or parse_cell(cell, ".")[0] == parse_cell(cell, ",")[0] == WORD, (
                cell
            )
    assert plain_word_count > 3000


def get_read_result(text):
    """Return the comparable fields of the dataset read from `text`, or the error message."""
    try:
        dataset = read_dataset(text.encode(), "d.csv", ReadOptions())
    except InputError as error:
        return str(error)
    names, rows = list(dataset.row_names or ()), list(dataset.source_table.iter_rows())
    classes = dataset.classes and (dataset.classes.names, dataset.classes.indices.tolist())
    return (
        dataset.points.tolist(),
        dataset.line_numbers.tolist(),
        dataset.notes,
        names,
        rows,
        classes,
    )


IRREGULAR_CELLS = [
    "",
    "",
    " ",
    "NA",
    "-NA",
    "nan",
    "inf",
    '"3"',
    ' "4"',
    '"a,b"',
    '"a,,b"',
    '"a\nb"',
]
IRREGULAR_CELLS += ['5"', '"', '"6', '""', '"a""b"', "total", " 7", "1,2", '"x"y', "# no", "1_2"]


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("header", ["name a b species", "a b", "species b a", "a"])
def test_bulk_parser_matches_csv_module(header, delimiter, monkeypatch):
    rng, names = random.Random(header + delimiter), header.split()
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 60)
    monkeypatch.setattr(delimited, "_CHARACTERS_PER_COLUMN", 10)

    def make_cell(name, n):
        cells = {"name": f"p{n}", "a": f"{rng.random():.2f}", "b": str(n * n % 17)}
        return cells.get(name, "abc"[n % 3])

    for _ in range(30):
        rows = [[make_cell(name, n) for name in names] for n in range(60)]
        for _ in range(rng.randrange(6)):
            rng.choice(rows[12:])[rng.randrange(len(names))] = rng.choice(IRREGULAR_CELLS)
        for _ in range(2):
            first, rest = rng.choice(["", "NA", "Part two"]), rng.choice(["", "NA", " ", '""'])
            irregular_row = [first] + [rest] * (len(names) - 1)
            rows[rng.randrange(12, 60)] = rng.choice([irregular_row, irregular_row, [], rows[0]])
        text = "\n".join(map(delimiter.join, [names, *rows])) + rng.choice(["", "\n"])
        fast_result = get_read_result(text)
        with monkeypatch.context() as patch:
            patch.setattr(bulk_parsing, "_load_structured_array", lambda *_: None)
            patch.setattr(
                numeric_grid, "find_plain_words", lambda cells: find_plain_words(cells) & False
            )
            assert fast_result == get_read_result(text), text


def test_bulk_parser_handles_names_and_missing_values():
    block = bulk_parsing.parse_numeric_block(
        ["Ann,1,NA\n", ",,\n", '"B, b",,4'], 7, ",", [True, False, False]
    )
    assert block.line_numbers.tolist() == [7, 9]
    assert block.columns[0] == ["Ann", "B, b"]
    np.testing.assert_array_equal(block.numbers[:, 1:], [[1, np.nan], [np.nan, 4]])


def test_bulk_parser_returns_none_for_unclosed_quote():
    assert bulk_parsing.parse_numeric_block(["a,1\n", 'b,"2\n'], 1, ",", [True, False]) is None
