"""Tests the worksheet answer key against the textbook algorithm."""

import re

import numpy as np
import pytest
from pypdf import PdfReader

from asciikmeans import textbook
from tests.support.drivers import get_cli_output

POINT = r"\(([\d.]+), ?([\d.]+)\)"


def parse_points(pattern, text):
    """Return the coordinates that `pattern` matches in `text`, with shape (n, 2)."""
    return np.array(re.findall(pattern, " ".join(text.split())), float)


@pytest.mark.parametrize("k", [2, 3])
def test_answer_key_lists_centroids_after_each_update(k):
    get_cli_output(f"export exercise --copies 1 -k {k} --seed 5 -o sheet.pdf")
    sheet, key = (
        PdfReader(f"{name}.pdf").pages[0].extract_text() for name in ("sheet", "sheet-key")
    )
    points, initial = parse_points(rf"[A-Z] {POINT}", sheet), parse_points(rf"= {POINT}", sheet)
    expected = [centroids.tolist() for _, centroids in textbook.kmeans(points, initial)]
    printed = [parse_points(POINT, text).tolist() for text in re.findall(r"-> (\(.*)", key)]
    assert len(expected) == 2
    assert printed == expected
