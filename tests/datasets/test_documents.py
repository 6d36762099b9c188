"""Tests of clustering text."""

import csv
import json
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

from asciikmeans.datasets.documents import split_terms
from asciikmeans.datasets.readers.dispatch import read_dataset
from asciikmeans.datasets.readers.table import ReadOptions
from asciikmeans.errors import InputError
from tests.support.drivers import compute_run, create_lesson_driver, get_cli_output, run_cli

TEXTS = ["cats purr, cats sleep", 'the "cats" purr', "stocks fell; stocks rose", "stocks fell"]
EXPECTED_TERMS = ("cats", "fell", "purr", "rose", "sleep", "stocks")


def write_csv(rows, encoding="utf-8", **dialect):
    with Path("t.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("has_id", [False, True])
def test_vectors_match_scikit_learn(delimiter, encoding, has_id):
    rows = [["id", "Review"], *enumerate(TEXTS)]
    write_csv([row[not has_id :] for row in rows], encoding, delimiter=delimiter)
    dataset = compute_run("t.csv", text="review", k=2).dataset
    assert dataset.columns == EXPECTED_TERMS
    expected = TfidfVectorizer(stop_words="english").fit_transform(TEXTS).toarray()
    np.testing.assert_allclose(dataset.points, expected)


def test_other_formats_give_the_same_terms():
    Path("t.txt").write_text("\n".join(TEXTS))
    Path("t.json").write_text(json.dumps([{"review": text} for text in TEXTS]))
    workbook = openpyxl.Workbook()
    for text in ["review", *TEXTS]:
        workbook.active.append([text])
    workbook.save("t.xlsx")
    for name, column in ("t.txt", "1"), ("t.json", "review"), ("t.xlsx", "review"):
        dataset = compute_run(name, text=column, k=2).dataset
        assert (len(dataset), dataset.columns) == (4, EXPECTED_TERMS)


def test_text_without_spaces_uses_bigrams():
    texts = ["今日は天気が良い。", "明日の天気は雨。", "株価が上昇した。", "株価は下落した。"]
    write_csv([["本文"], *zip(texts)])
    run = compute_run("t.csv", text="本文", k=2)
    assert {"天気", "株価"} <= set(run.dataset.columns)
    assert adjusted_rand_score([0, 0, 1, 1], run.labels) == 1


def test_combining_marks_stay_in_their_word():
    assert split_terms("हिन्दी भाषा। Cafe\u0301") == ["हिन्दी", "भाषा", "café"]


def test_row_without_terms_is_skipped_and_exported_without_cluster():
    write_csv([["id", "text"], *enumerate(["the", *TEXTS])])
    result = run_cli("export t.csv --text text -k 2 -o out.csv")
    assert "Skipped 1 row with none of these terms." in result.stderr
    clusters = [row[-1] for row in csv.reader(Path("out.csv").read_text().splitlines())]
    assert [bool(cluster) for cluster in clusters[1:]] == [False, True, True, True, True]


def test_vocabulary_is_capped_and_says_so():
    write_csv([["text"], *([f"shared w{n}a w{n}b w{n}c"] for n in range(800))])
    dataset = read_dataset(Path("t.csv").read_bytes(), "t.csv", ReadOptions(text="text"))
    assert len(dataset.columns) == 2000
    assert "shared" in dataset.columns
    assert "2,000 terms that occur most widely, of 2,401" in dataset.notes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--text revue", "there is no 'revue'"),
        ("--text id", "has no words"),
        ("--text review --columns id", "Omit --columns"),
        ("--text review --standardize", "not standardized"),
    ],
)
def test_unusable_option_is_refused(arguments, message):
    write_csv([["id", "review"], *enumerate(TEXTS)])
    assert message in run_cli(f"print t.csv -k 2 {arguments}").stderr


def test_too_many_rows_are_refused():
    Path("t.csv").write_text("text\n" + "some words\n" * 20_001)
    assert "20,000 rows" in run_cli("print t.csv --text text").stderr


def test_sentences_show_top_terms_and_typical_rows():
    run = compute_run("sentences")
    assert adjusted_rand_score(run.dataset.classes.indices, run.labels) == 1
    output = get_cli_output("print sentences --last --seed 1")
    assert re.search(r'\*\d bank, market, rates.* Typical: "', output)
    summary = json.loads(get_cli_output("print sentences --json --seed 1"))
    assert {terms[0] for terms in summary["top_terms"]} == {"team", "add", "orbit", "bank"}


@given(st.text(',;\t"\n ab日本.1', max_size=60), st.sampled_from(["1", "2", "ab"]))
def test_any_text_is_read_or_refused(content, column):
    with suppress(InputError):
        dataset = read_dataset(content.encode(), "t", ReadOptions(text=column, encoding="utf-8"))
        np.testing.assert_allclose(np.linalg.norm(dataset.points, axis=1), 1)
        assert sum(is_used for _, is_used in dataset.source_table.iter_rows()) == len(dataset)


def test_lesson_names_the_column_as_text_column():
    write_csv([["review"], *zip(TEXTS)])
    Path("l.toml").write_text(
        '[[scene]]\ntitle = "T"\ndata = "t.csv"\ntext_column = "review"\nk = 2'
    )
    assert "4 documents" in create_lesson_driver("l.toml").screen_text
