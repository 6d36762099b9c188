"""Tests that only measurement columns are selected for clustering."""

import pytest

from asciikmeans.datasets.dataset import ExclusionReason
from tests.datasets.readers.helpers import read_inline_table

A, B = [1.5, 7, 3, 9, 4, 2], [20, 41, 6, 33, 8, 15]


def read_with_column(header, cells, **options):
    """Read a table with the column `header` holding `cells`, followed by columns a and b."""
    rows = (f"{cell},{a},{b}" for cell, a, b in zip(cells, A, B, strict=True))
    return read_inline_table("/".join([f"{header},a,b", *rows]), **options)


@pytest.mark.parametrize(
    ("header", "cells", "expected_reason"),
    [
        ("Class", [0, 1, 0, 1, 2, 2], ExclusionReason.CLASSES),
        ("true_label", [-1, 1, 1, -1, 1, 1], ExclusionReason.CLASSES),
        ("target", [10, 20, 10, 20, 10, 20], ExclusionReason.CLASSES),
        ("cluster 2", [0, 1, 2, 3, 4, 5], ExclusionReason.CLASSES),
        ("target", [151, 75, 141, 206, 135, 97], None),
        ("target", [0.5, 1, 0.5, 1, 0.5, 1], None),
        ("class size", [2, 3, 2, 3, 2, 3], None),
        ("number of species", [2, 3, 2, 3, 2, 3], None),
        ("species", "ababab", ExclusionReason.TEXT),
        ("Lfd", range(1, 7), ExclusionReason.COUNTER),
        ("順番", range(6), ExclusionReason.COUNTER),
        ("X", range(1, 7), ExclusionReason.COUNTER),
        ("Matrikel", range(1001, 1007), ExclusionReason.COUNTER),
        ("Nr", range(1, 7), ExclusionReason.ID),
        ("x", range(1, 7), None),
        ("Age (years)", range(1, 7), None),
        ("Jahr", range(2001, 2007), None),
        ("rating", [1, 2, 2, 3, 4, 5], None),
        ("cod_mun", [110001, 110002, 230010, 230020, 350030, 410690], ExclusionReason.CODE),
        ("salary", [41250, 52310, 58999, 61075, 73420, 98110], None),
        ("lines of code", [4125, 5231, 5899, 6107, 7342, 9811], None),
        ("COD", [412, 523, 589, 610, 734, 981], None),
        ("smoker", ["True", "FALSE", "true", "False", "TRUE", "false"], None),
    ],
)
def test_column_exclusion_reason_is_inferred(header, cells, expected_reason):
    data = read_with_column(header, cells)
    assert data.file_columns == ((header, expected_reason), ("a", None), ("b", None))
    assert (data.classes is not None) == (expected_reason == ExclusionReason.CLASSES)
    assert expected_reason is None or f"{header} ({expected_reason.value})" in data.notes[1]


@pytest.mark.parametrize("header", ["cod6,cod7", "mun,munv"])
def test_code_columns_are_excluded(header):
    rows = "110001,1100015,1,900000/110002,1100023,9,5000/230010,2300101,1,7000"
    data = read_inline_table(f"{header},score,pop/{rows}/230020,2300200,9,800000")
    assert [reason for _, reason in data.file_columns] == [
        ExclusionReason.CODE,
        ExclusionReason.CODE,
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("text", "column_count"),
    [
        ("x,y/1,5/2,3/3,8", 2),
        ("a,b/1,5/2,3/3,8/4,1", 2),
        ("1 5/2 3/3 8/4 1/5 9/6 2", 2),
        ("1 5 7/2 3 1/3 8 8/4 1 2/5 9 4", 2),
        ("1/2/3/4/5/6", 1),
        ("who,class/p,1/q,2/r,1", 1),
    ],
)
def test_counter_column_is_kept_when_it_may_be_data(text, column_count):
    assert len(read_inline_table(text).columns) == column_count


def test_columns_and_truth_options_override_inference():
    def get_reasons(**options):
        data = read_with_column("class", [0, 1, 0, 1, 2, 2], **options)
        return [reason for _, reason in data.file_columns], data.classes and data.classes.names[0]

    assert get_reasons(columns=("b",)) == (
        [ExclusionReason.CLASSES, ExclusionReason.NOT_SELECTED, None],
        "0",
    )
    assert get_reasons(columns=("class", "b")) == ([None, ExclusionReason.NOT_SELECTED, None], None)
    assert get_reasons(truth="b") == ([ExclusionReason.CLASSES, None, ExclusionReason.TRUTH], "20")


def test_last_exported_cluster_column_provides_true_labels():
    rows = (f"{n * 0.37},{n % 2},{n % 256}" for n in range(512))
    data = read_inline_table("/".join(["a,cluster,cluster 2", "NA,,", *rows]))
    assert (data.columns, len(data), len(data.classes.names)) == (("a",), 512, 256)


def test_booleans_are_read_as_one_and_zero():
    assert read_inline_table("a,b/True,2/FALSE,7").points.tolist() == [[1, 2], [0, 7]]


def test_only_selected_columns_are_read_when_table_exceeds_limit(monkeypatch):
    monkeypatch.setattr("asciikmeans.datasets.inference.selection.MAX_VALUES", 10)
    data = read_with_column("kind", "pqpqpq", columns=("b", "a"), truth="kind")
    assert data.points.T.tolist() == [B, A]
    assert data.classes.names == ("p", "q")
    assert [reason for _, reason in data.file_columns] == [ExclusionReason.TRUTH, None, None]
