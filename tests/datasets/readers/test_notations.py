"""Tests for bracket notation, ARFF, Markdown, decimal separators and encodings."""

import numpy as np
import pytest

from asciikmeans.errors import InputError
from tests.datasets.readers.helpers import read_inline_table, read_test_dataset

POINTS = [[2, 10], [2, 5], [8, 4], [5, 8]]
ARFF = "@relation r/@attribute who string/@attribute a numeric/@attribute 'b c' real/@data/"


@pytest.mark.parametrize(
    "text",
    [
        "(2,10)/(2,5)/(8,4)/(5,8)",
        "Exercise 3//(x, y)/(2, 10)/(2, 5)/(8, 4)/(5, 8)/",
        "(2,10), (2,5), (8,4), (5,8)",
        "A1(2,10)/A2(2,5)/A3(8,4)/A4(5,8)",
        "A = (2, 10), B = (2, 5), C = (8, 4), D = (5, 8).",
        'name,point/A,"(2,10)"/B,"(2,5)"/C,"(8,4)"/D,"(5,8)"',
        "1. (2,10)/2. (2,5)/3. (8,4)/4. (5,8)",
        "(2,0; 10)/(2; 5,0)/(8; 4)/(5; 8)",
        "(2|10)/(2|5)/(8|4)/(5|8)",
        "(2,10) red/(2,5) red/(8,4) blue/(5,8) blue",
        "[(2, 10), (2, 5), (8, 4), (5, 8)]",
        "[('A', 2, 10), ('B', 2, 5), ('C', 8, 4), ('D', 5, 8)]",
        "{'A': (2, 10), 'B': (2, 5), 'C': (8, 4), 'D': (5, 8)}",
        "points = [/  [2, 10],/  [2, 5],/  [8, 4],/  [5, 8],/]",
        "[[2, 10], [2, 5], [8, 4], [5, 8],]",
        "x = [2, 2, 8, 5]/y = [10, 5, 4, 8]",
        "x = np.array([2, 2, 8, 5])/y = np.array([10, 5, 4, 8])",
        "{'x': [2, 2, 8, 5], 'y': [10, 5, 4, 8]}",
        "A[2; 10]/B[2; 5]/C[8; 4]/D[5; 8]",
        "X = [2 10; 2 5; 8 4; 5 8];",
        "0,(2, 10)/1,(2, 5)/2,(8, 4)/3,(5, 8)",
        "     [,1] [,2]/[1,]    2   10/[2,]    2    5/[3,]    8    4/[4,]    5    8",
        "[[ 2 10]/ [ 2  5]/ [ 8  4]/ [ 5  8]]",
        "X = np.array([[2, 10], [2, 5], [8, 4], [5, 8]])",
        repr(np.array(POINTS, np.float32)),
        repr([tuple(row) for row in np.array(POINTS, float)]),
        "# Points//| a | b |/|---|--:|/| 2 | 10 |/| **2** | 5 |/| 8 | 4 |/| 5 | 8 |",
        "a | b/:-- | --:/2 | 10/2 | 5/8 | 4/5 | 8",
        "+---+----+/| a | b  |/+---+----+/| 2 | 10 |/| 2 | 5 |/| 8 | 4 |/| 5 | 8 |/+---+----+",
        ARFF + "'Smith, J',2,10/% old,1,1/'O\\'Hara',2,5 % checked/\"5%\",8,4/?,5,8",
        ARFF + "'Smith, J' 2 10/b 2 5/c 8 4/d 5 8",
    ],
)
def test_all_notations_yield_same_points(text):
    data = read_inline_table(text)
    assert (data.points.tolist(), data.skipped_row_count) == (POINTS, 0)


def test_point_with_missing_value_is_counted_as_skipped():
    data = read_test_dataset("[(1, 2), (nan, 3), (4, None), (5, 7)]")
    assert (data.points.tolist(), data.skipped_row_count) == ([[1, 2], [5, 7]], 2)


@pytest.mark.parametrize("separator", ["\n", ", "])
def test_long_point_list_is_read(separator):
    data = read_test_dataset(separator.join(f"P{n}({n % 7},{n % 13})" for n in range(9000)))
    assert data.points.tolist() == [[n % 7, n % 13] for n in range(9000)]


def test_point_names_and_line_numbers_are_preserved():
    data = read_inline_table("A(1,2,3)//B(4,5,-6.5)")
    assert (data.columns, data.points.tolist()) == (("x", "y", "z"), [[1, 2, 3], [4, 5, -6.5]])
    assert (list(data.row_names), data.line_numbers.tolist()) == (["A", "B"], [1, 3])


@pytest.mark.parametrize("shape", [(5,), (5, 1), (3, 2), (3, 30), (40, 3)])
@pytest.mark.parametrize("format_array", [str, repr])
def test_numpy_str_and_repr_output_is_read(shape, format_array):
    array = np.random.default_rng(0).normal(0, 50, shape).round(2)
    assert (
        read_test_dataset(format_array(array)).points.tolist()
        == array.reshape(shape[0], -1).tolist()
    )


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Ann [1] 3/Bob [2] 8", [3, 8]),
        ("profit/(5)/(7)/(2)", [-5, -7, -2]),
        ("profit/(1,200)/300.5/(2,500)", [-1200, 300.5, -2500]),
        ("who;profit/p;(1,200.50)/q;(2,500.25)/r;30.5", [-1200.5, -2500.25, 30.5]),
        ('size,where/3,"(40.7, -74.0)"/8,"(41.2, -73.1)"', [3, 8]),
    ],
)
def test_non_coordinate_brackets_are_not_parsed_as_points(text, values):
    assert read_inline_table(text).points.ravel().tolist() == values


def test_ambiguous_parenthesized_numbers_require_option():
    text = "(1,200)/(3,400)"
    with pytest.raises(InputError, match="a point or a negative number"):
        read_inline_table(text)
    assert read_inline_table(text, delimiter=",").points.tolist() == [[1, 200], [3, 400]]
    assert read_inline_table(text, decimal=".").points.tolist() == [[-1200], [-3400]]


@pytest.mark.parametrize(
    ("text", "message"),
    [(ARFF + "{1 889,2 304}", "sparse"), (str(np.ones((2000, 2))), "in place of some points")],
)
def test_unsupported_notation_error_states_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_inline_table(text)


def test_arff_names_and_line_numbers_are_preserved():
    data = read_inline_table(ARFF + "'Smith, J',2,10/% old,1,1/'O\\'Hara',2,5")
    assert (data.columns, data.line_numbers.tolist()) == (("a", "b c"), [6, 8])
    assert [cells[0] for cells, used in data.source_table.iter_rows() if used] == [
        "Smith, J",
        "O'Hara",
    ]


def test_markdown_row_of_missing_values_is_not_separator():
    assert read_inline_table("| a | b |/|-|-|/| 1 | 5 |/| - | - |/| 7 | 2 |").skipped_row_count == 1


def test_markdown_column_numbers_start_at_first_cell():
    data = read_inline_table("| a | b |/|---|---|/| 1 | 5 |/| 7 | 2 |", columns=("2",))
    assert (data.columns, data.line_numbers.tolist()) == (("b",), [3, 4])


@pytest.mark.parametrize("preceding_row_count", [0, 1500])
def test_ambiguous_dot_separator_requires_option(preceding_row_count):
    text = (
        "city;pop;area/"
        + "Z;700;5/" * preceding_row_count
        + "A;1.234;12/B;950;15/C;12.500;20/D;870;9"
    )
    with pytest.raises(InputError, match=rf"dot in '12.500' \(line {preceding_row_count + 4}\)"):
        read_inline_table(text)
    assert read_inline_table(text, decimal=",").points[-2, 0] == 12500
    assert read_inline_table(text, decimal=".").points[-2, 0] == 12.5


@pytest.mark.parametrize(
    "rows",
    [
        "5.100;3.500/4.900;3.000",
        "5.100;120/4.900;950",
        "5.1;1/950;2/1.234;7",
        "5.125;1/7;2/3.375;9",
    ],
)
def test_unambiguous_three_decimal_values_need_no_option(rows):
    assert read_inline_table(f"a;b/{rows}").points[0, 0] == float(rows.partition(";")[0])


@pytest.mark.parametrize(
    ("text", "requested", "detected"),
    [
        ("a,b/1.5,2/0.25,4/1.125,7", ",", "."),
        ("a;b/1,5;2/0,25;4/1,125;7", ".", ","),
        ("a;b/1.500;2.100/0.250;4.300/1.125;0.700", ",", "."),
    ],
)
def test_inconsistent_decimal_option_is_overridden(text, requested, detected):
    data = read_inline_table(text, decimal=requested)
    assert (data.points[:, 0].tolist(), data.source_table.decimal) == ([1.5, 0.25, 1.125], detected)
    assert f"decimal mark is '{detected}'" in data.notes[0]


@pytest.mark.parametrize("delimiter", ",;|\t ")
def test_source_delimiter_is_preserved_for_export(delimiter):
    table = read_inline_table("a,b/1,5/7,2".replace(",", delimiter)).source_table
    assert table.delimiter == (delimiter.strip(" ") or None)


def test_only_non_unicode_encoding_is_reported():
    text = "Größe;Gewicht\n170;65\n180;80\n165;55\n"
    data = read_test_dataset(text.encode("cp1252"))
    assert data.columns == ("Größe", "Gewicht")
    assert "Windows-1252" in data.notes[0]
    for content in (text.encode(), text.encode("utf-16"), b"a,b\n1,2\n"):
        assert "--encoding" not in read_test_dataset(content).notes[0]
