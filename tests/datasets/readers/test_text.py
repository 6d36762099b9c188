"""Tests for reading delimited text, ARFF and JSON."""

import pytest

from asciikmeans.errors import InputError, UsageError
from tests.datasets.readers.helpers import read_test_dataset

POINTS = [[1.5, 20], [-3, 41.25], [7, 6]]
CLEAN = "a,b\n1.5,20\n-3,41.25\n7,6\n"
VARIANTS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": CLEAN.replace(",", "   ").replace(".", ","),
    "excel hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Survey of 2020\n\n" + CLEAN,
    "comment header": "# " + CLEAN,
    "units": CLEAN.replace("b\n", "b\ncm,kg\n"),
    "some units": "who,a,b\n,cm,\np,1.5,20\nq,-3,41.25\nr,7,6\n",
    "blank rows": CLEAN.replace("20\n", "20\n\n , \n"),
    "footer": CLEAN + "Source: a survey\n",
    "totals": "who,a,b\np,1.5,20\nq,-3,41.25\nr,7,6\nTotal,5.5,67.25\n",
    "ids": "CustomerID,a,b\n1,1.5,20\n2,-3,41.25\n3,7,6\n",
    "short header": "a b\n1 1.5 20\n2 -3 41.25\n3 7 6\n",
    "doubled tab": "a\tb\n1.5\t20\n-3\t\t41.25\n7\t6\n",
    "signs": "a,b\n$1.50,20%\n\u22123,41.25 €\n7,６\n",
    "arff": "@attribute a real\n@attribute b real\n@attribute c {1}\n@data\n"
    "1.5,20,1\n-3,41.25,1\n7,6,1\n",
    "json rows": '[["a","b"],[1.5,20],[-3,41.25],[7,6]]',
    "json lines": '{"a":1.5,"b":20}\n{"b":41.25,"a":-3}\n{"a":7,"b":6}\n',
    "json columns": '{"a":[1.5,-3,7],"b":[20,41.25,6]}',
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_format_variants_match_clean_csv(variant):
    data = read_test_dataset(VARIANTS[variant])
    assert (data.points.tolist(), data.columns, data.skipped_row_count) == (POINTS, ("a", "b"), 0)


@pytest.mark.parametrize("cell", ['"1,234.5"', "1 234.5", "1'234.5", '"1.234,5"', "1.2345e3"])
def test_thousands_separators_are_parsed(cell):
    assert read_test_dataset(f"a,b\n{cell},2\n3,4\n").points[0, 0] == 1234.5


def test_ambiguous_commas_require_decimal_option():
    text = 'a,b\n"1,234",2\n"5,678",4\n'
    with pytest.raises(InputError, match="--decimal"):
        read_test_dataset(text)
    assert read_test_dataset(text, decimal=",").points[0, 0] == 1.234
    assert read_test_dataset(text, decimal=".").points[0, 0] == 1234


def test_late_decimal_comma_applies_to_entire_file():
    data = read_test_dataset("a;b\n1.500;2\n" + "3;4\n" * 30_000 + "2,5;1\n")
    assert data.points[[0, -1], 0].tolist() == [1500, 2.5]


def test_rows_with_missing_or_text_values_are_skipped_and_reported():
    data = read_test_dataset("a,b\n1,2\nNA,3\n4,5\nabout 6,7\n8,9\n")
    assert data.line_numbers.tolist() == [2, 4, 6]
    assert "line 5 (text such as 'about 6' in a); line 3 (a missing value in a)" in data.notes[1]
    assert [used for _, used in data.source_table.iter_rows()] == [True, False, True, False, True]


def test_mostly_missing_column_is_excluded_instead_of_rows():
    data = read_test_dataset("a,b,c\n1,2,\n3,5,9\n5,1,\n7,8,\n2,2,\n")
    assert (data.columns, len(data)) == (("a", "b"), 5)


def test_sequential_measurement_column_is_kept():
    assert read_test_dataset("age,b\n1,9\n2,3\n3,4\n").columns == ("age", "b")


def test_years_are_column_names():
    assert read_test_dataset("land,2019,2020\np,1,2\nq,3,5\n").columns == ("2019", "2020")


def test_leading_count_row_is_excluded():
    assert read_test_dataset("3 2\n1.5 20\n-3 41.25\n7 6\n").points.tolist() == POINTS


def test_names_and_classes_are_sanitized():
    data = read_test_dataset(
        "who,len [cm],kind\nA\x07n,1,7\nBo,2,8\nCy,4,7\n", truth="kind", encoding="utf-8"
    )
    assert (data.columns, list(data.row_names)) == (("len [cm]",), ["A n", "Bo", "Cy"])
    assert (data.classes.names, data.classes.indices.tolist()) == (("7", "8"), [0, 1, 0])


def test_ascii_grid_y_axis_points_up():
    data = read_test_dataset("  *\n\n*\n")
    assert (data.points.tolist(), data.grid_size) == ([[2, 2], [0, 0]], (3, 3))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("\n", {}, "empty"),
        (bytes(range(256)), {}, "binary"),
        ("a,b\nc,d\n", {}, "no rows of numbers"),
        ("height,b\n1,2\n", {"columns": ("hieght",)}, "Did you mean 'height'"),
        ('a,b,c\n1,2,"p\n3,4,q\n5,6,r\n', {}, "Line 2 has a quote"),
        ("height\n1,75\n1,82\n", {}, "one number or several"),
        ("a;b;c\n1,234,567;1,234;7,2\n2,345,678;5;8,1\n9;9;9,5\n", {}, "--decimal"),
        ("[[1,2],[3,", {}, "not valid JSON"),
    ],
)
def test_errors_state_cause(content, options, message):
    with pytest.raises(InputError, match=message):
        read_test_dataset(content, **options)


@pytest.mark.parametrize("option", ["decimal", "delimiter", "encoding"])
def test_invalid_options_raise_usage_error(option):
    with pytest.raises(UsageError, match=option):
        read_test_dataset(CLEAN, **{option: "nonsense"})


@pytest.mark.parametrize("row_count", [3, 30, 300])
@pytest.mark.parametrize("header", ["Größe;Gewicht", "año;niños", "âge;durée"])
def test_code_page_is_detected_regardless_of_row_count(header, row_count):
    body = "".join(f"\r\n{150 + n * 7 % 41},5;{50 + n * n % 37}" for n in range(row_count))
    assert read_test_dataset((header + body).encode("cp1252")).columns == tuple(header.split(";"))


def test_line_may_exceed_cell_length_limit():
    rows = [[row + 0.123456789] * 12_000 for row in range(3)]
    assert (
        read_test_dataset("\n".join(",".join(map(str, row)) for row in rows)).points.tolist()
        == rows
    )
