"""This module writes a PDF of questions and, beside it, a PDF of their answers."""

from collections.abc import Collection, Iterable
from contextlib import ExitStack
from pathlib import Path

from asciikmeans.datasets.builtin.exercises import generate_problems
from asciikmeans.exporters.deck import ExportRequest
from asciikmeans.exporters.worksheets.class_sheets import (
    build_class_key,
    build_class_sheets,
    build_student_page,
)
from asciikmeans.exporters.worksheets.document import Document, write_documents
from asciikmeans.exporters.worksheets.exam_question import build_answer_key, build_question
from asciikmeans.exporters.worksheets.worksheet import build_worksheet
from asciikmeans.runs.file_system import open_atomic_writer
from asciikmeans.runs.run import Run
from asciikmeans.text import join_with_and
from asciikmeans.work import Work

_TITLE = "k-means by hand"


def get_output_paths(request: ExportRequest) -> list[Path]:
    """Return the path of the questions, and that of the key if `request` includes one."""
    key_path = request.path.with_stem(f"{request.path.stem}-key")
    return [request.path, key_path] if request.includes_solution else [request.path]


def write_exam_question(run: Run, request: ExportRequest) -> Work[str]:
    """Write `run` as a question and a key, and return a warning for the user or ""."""
    yield from run.compute_steps()
    worksheet = yield from build_worksheet(run.to_redacted())
    question = build_question(worksheet)
    key = build_answer_key(worksheet) if request.includes_solution else None
    yield from _write_files([question], 1, key, request)
    characters = sorted({c for page in question.pages for c in page.missing_characters})
    if not characters:
        return ""
    return (
        f"No installed font has {join_with_and(characters)}, so boxes appear instead. "
        "Install a font for them, such as Noto, and export again."
    )


def write_class_sheets(
    request: ExportRequest,
    *,
    sheet_count: int,
    k: int,
    metric_name: str,
    question_names: Collection[str],
    seed: int,
) -> Work[None]:
    """Write `sheet_count` different problems, one per page, and their key."""
    problems = yield from generate_problems(sheet_count, k, seed, metric_name)
    sheets = build_class_sheets(problems, metric_name, question_names, seed)
    pages = (build_student_page(sheet, sheet_count, seed) for sheet in sheets)
    key = build_class_key(sheets, seed) if request.includes_solution else None
    yield from _write_files(pages, sheet_count, key, request)


def _write_files(
    questions: Iterable[Document], question_count: int, key: Document | None, request: ExportRequest
) -> Work[None]:
    # Both files are renamed last, so an interruption cannot pair new questions with an old key.
    with ExitStack() as stack:
        files = [
            stack.enter_context(open_atomic_writer(path, request.force))
            for path in get_output_paths(request)
        ]
        yield from write_documents(questions, question_count, _TITLE, files[0])
        if key:
            yield from write_documents([key], 1, f"{_TITLE}: answer key", files[1])
