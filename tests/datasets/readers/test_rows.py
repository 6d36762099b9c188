"""Tests for detecting summary rows and missing-value sentinels.

A row is dropped as a summary only if its values match the statistic, regardless of its name.
"""

import pytest

from tests.datasets.readers.helpers import read_inline_table

PEOPLE = "name,age,score/Ann,20,5/Bob,30,6/Eve,25,9/Tom,41,2"


@pytest.mark.parametrize(
    "last_row",
    ["Max,33,7", "Max,50,10", "Max,41,7", "Max,29,5.5", "SD,33,7", "Average,33,7", "Total,33,7"],
)
def test_row_named_like_statistic_is_kept(last_row):
    assert len(read_inline_table(f"{PEOPLE}/{last_row}")) == 5


@pytest.mark.parametrize(
    ("text", "point_count"),
    [
        ("name,age/Ann,20/Bob,30/Tom,41/Max,41", 4),
        ("name,a,b/Ann,1,9/Bob,7,2/Max,7,9/Tom,3,3", 4),
        ("a,b,rating/4,5,Average/1,1,Poor/9,9,Good/6,5,Fair/5,5,Average", 5),
        ("a,b/1,2/2,3/3,5", 3),
        ("soap,g,price/Dove,90,2/Colgate Total,90,4/Lux,80,3", 3),
        ("1984,328,4/Emma,474,3/Dune,412,5/Ulysses,730,2", 4),
    ],
)
def test_row_coincidentally_matching_statistic_is_kept(text, point_count):
    assert len(read_inline_table(text)) == point_count


@pytest.mark.parametrize(
    "footer",
    [
        "Total,116,22",
        "Total,116,5.5",
        "Everyone,116,22",
        ",116,22",
        "Mean,29,5.5",
        "Median,27.5,5.5",
        "Max,41,9",
        "SD,9.0,2.89",
        "Total,116,22/Average,29,6/Min,20,2/Max,41,9/Count,4,4",
    ],
)
def test_summary_rows_are_excluded(footer):
    data = read_inline_table(f"{PEOPLE}/{footer}")
    assert data.line_numbers.tolist() == [2, 3, 4, 5]
    assert data.skipped_row_count == 0
    assert "(totals)" in data.notes[-1]


def test_data_row_named_max_is_included_in_later_statistics():
    assert read_inline_table(f"{PEOPLE}/Max,34,8/Mean,30,6").line_numbers.tolist() == [
        2,
        3,
        4,
        5,
        6,
    ]
    assert read_inline_table(f"{PEOPLE}/Max,34,8/Total,150,30").line_numbers.tolist() == [
        2,
        3,
        4,
        5,
        6,
    ]


def test_leading_total_is_checked_against_nonempty_columns():
    rows = "p,1,2,,,/q,2,3,,,/r,3,4,,,/s,9,11,,,/t,10,12,,,/u,11,13,,,"
    data = read_inline_table(f"name,a,b,c,d,e/TOTAL,36,45,7,8,9/{rows}")
    assert data.points.tolist() == [[1, 2], [2, 3], [3, 4], [9, 11], [10, 12], [11, 13]]


def test_subtotal_rows_are_excluded():
    data = read_inline_table(
        "n,a/p,1/q,5/Subtotal,6/r,2/s,9/Subtotal,11/t,3/Subtotal,3/Grand total,20"
    )
    assert data.points.ravel().tolist() == [1, 5, 2, 9, 3]


def test_inconsistent_total_row_is_kept_and_reported():
    assert "Kept line 6" in read_inline_table(f"{PEOPLE}/Total,500,70").notes[0]


@pytest.mark.parametrize(
    "text",
    ["3,2,2/1,5,a/4,2,b/7,7,a", "3 2 2/p 1 5/q 4 2/r 7 7"],
)
def test_leading_counts_above_text_column_are_excluded(text):
    data = read_inline_table(text)
    assert data.points.tolist() == [[1, 5], [4, 2], [7, 7]]
    assert "line 1" in data.notes[-1]


def test_row_of_missing_values_counts_as_skipped_but_caption_does_not():
    data = read_inline_table(f"{PEOPLE}/Sue,NA,NA/Source: a survey")
    assert data.skipped_row_count == 1
    assert "line 7 (text)" in data.notes[-1]


WEATHER = "temp,rain/10,50/11,52/12,49/25,10/26,12/{},11/24,9"


@pytest.mark.parametrize("sentinel", ["-9999", "-999", "-99", "999", "9999", "-999.9", "99999"])
def test_outlying_sentinel_is_treated_as_missing(sentinel):
    data = read_inline_table(WEATHER.format(sentinel))
    assert (len(data), data.skipped_row_count) == (6, 1)
    assert f"{sentinel} in temp (line 7)" in data.notes[1]
    assert "--missing none" in data.notes[1]


@pytest.mark.parametrize(
    "column",
    [
        "120/450/999/80",
        "19/29/49/999",
        "1200/999/3400/2100",
        "45/60/99/30",
        "-80/-99/-60/-75",
        "-75.2/-99.9/-74.1/-75.8",
        "10/12/5000/11",
        "0/0/999/0",
    ],
)
def test_plausible_sentinel_value_is_kept(column):
    assert len(read_inline_table(f"value/{column}")) == 4


def test_missing_option_replaces_detected_sentinels():
    assert len(read_inline_table(WEATHER.format(-9999), missing=())) == 7
    data = read_inline_table(WEATHER.format(-9999), missing=(10.0,))
    assert data.line_numbers.tolist() == [3, 4, 6, 7, 8]
