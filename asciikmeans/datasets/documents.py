"""This module turns a table's column of text into TF-IDF vectors."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, compress, islice

import numpy as np
lazy from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from asciikmeans.datasets.dataset import Dataset, SourceTable
from asciikmeans.datasets.inference.columns import build_unique_column_names, find_name_index
from asciikmeans.datasets.inference.selection import read_class_labels
from asciikmeans.datasets.kinds import TEXT_KIND
from asciikmeans.datasets.readers.table import ReadOptions, Table
from asciikmeans.errors import InputError
from asciikmeans.text import format_count, sanitize_text

MAX_TERMS, MAX_DOCUMENTS, MAX_TEXT_CHARACTERS = 2000, 20_000, 50_000_000
_MAX_NAME_LENGTH = 60

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces between words.
_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc\u3400-\u9fff"
# `\w` omits the combining marks of Latin, Hebrew, Arabic and Indic scripts.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_TOKEN_PATTERN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_MARKS}]){{2,}})")


def split_terms(text: str) -> list[str]:
    """Return the words of `text` except English stop words, and bigrams where it has no spaces."""
    terms: list[str] = []
    for unspaced, word in _TOKEN_PATTERN.findall(unicodedata.normalize("NFKC", text).lower()):
        if unspaced:
            terms += [unspaced[index : index + 2] for index in range(max(len(unspaced) - 1, 1))]
        elif word not in ENGLISH_STOP_WORDS:
            terms.append(word)
    return terms


def build_document_dataset(table: Table, name: str, options: ReadOptions) -> Dataset:
    """Return a unit-length TF-IDF vector for each row whose column `options.text` has a term."""
    names = build_unique_column_names(table.layout)
    text_column = find_name_index(options.text or "", names, "--text")
    texts = list(islice(table.iter_column(text_column), MAX_DOCUMENTS + 1))
    if len(texts) > MAX_DOCUMENTS or sum(map(len, texts)) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"{name} exceeds the limit for --text of {MAX_DOCUMENTS:,} rows and "
            f"{MAX_TEXT_CHARACTERS:,} characters. Use a sample."
        )

    # Sorted terms make the choice among equally frequent ones the same on every platform.
    term_lists = list(map(split_terms, texts))
    frequencies = Counter(chain.from_iterable(map(set, term_lists)))
    terms = sorted(sorted(frequencies, key=lambda term: (-frequencies[term], term))[:MAX_TERMS])
    if not terms:
        raise InputError(f"The column '{names[text_column]}' of {name} has no words to cluster.")
    vectors = TfidfVectorizer(analyzer=list, vocabulary=terms).fit_transform(term_lists)
    used_rows = np.diff(vectors.indptr) > 0

    def iter_source_rows() -> Iterator[tuple[Sequence[str], bool]]:
        for cells, is_used in zip(table.iter_rows(), used_rows.tolist(), strict=True):
            yield [*map(sanitize_text, cells), *[""] * (len(names) - len(cells))], is_used

    name_column, classes = text_column, None
    if options.names not in (None, "none"):
        name_column = find_name_index(options.names or "", names, "--names")
    if options.truth is not None:
        truth_column = find_name_index(options.truth, names, "--truth")
        classes = read_class_labels(table, truth_column, used_rows)
    row_names = map(_abbreviate_text, compress(table.iter_column(name_column), used_rows))
    skipped_count = len(texts) - int(used_rows.sum())
    vocabulary = format_count(len(terms), "term")
    if len(terms) < len(frequencies):
        vocabulary = f"the {vocabulary} that occur most widely, of {len(frequencies):,}"
    notes = [
        f"{format_count(len(texts) - skipped_count, 'document')} from '{names[text_column]}'"
        f"{table.source_description}, as TF-IDF vectors over {vocabulary}."
    ]
    if skipped_count:
        notes.append(f"Skipped {format_count(skipped_count, 'row')} with none of these terms.")
    delimiter = table.delimiter if table.delimiter in (",", ";", "|", "\t") else None
    return Dataset(
        name,
        vectors[used_rows].toarray(order="F"),
        tuple(terms),
        row_names=None if options.names == "none" else list(row_names),
        classes=classes,
        skipped_row_count=skipped_count,
        notes=tuple(notes),
        source_table=SourceTable(names, iter_source_rows, ".", delimiter),
        kind=TEXT_KIND,
    )


def _abbreviate_text(text: str) -> str:
    text = " ".join(sanitize_text(text[: 4 * _MAX_NAME_LENGTH]).split())
    return text if len(text) <= _MAX_NAME_LENGTH else f"{text[: _MAX_NAME_LENGTH - 3]}..."
