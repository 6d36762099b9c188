"""Supply a program's data in the child process: its files, prompts, options and literals."""

import io
import os
import random
import sys
from collections import defaultdict
from collections.abc import Callable, Collection
from importlib import import_module
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.checker.discovery.questions import classify_statement
from asciikmeans.checker.execution.child_environment import StubModule
from asciikmeans.checker.execution.protocol import (
    IMAGE_WIDTH,
    INPUT_ANSWER,
    ProgramRequest,
    Question,
)

type _Original = Callable[..., Any]  # the function that the program called

_DATA_PATH, _CENTROID_PATH = "supplied_points.txt", "supplied_centroids.txt"
_MAX_ITERATIONS, _TOLERANCE = 50, 0.0001
_AMBIGUOUS_ANSWER = 6  # a usable k, iteration limit and filename


class DataSupplier:
    """The replacement for every source of data in one run of an instrumented program."""

    def __init__(self, request: ProgramRequest, own_files: Collection[Path]) -> None:
        self._own_files = own_files if request.file_format.uses_own_files else ()
        self._request, self._points = request, request.points
        self._rng = random.Random(request.seed)
        self._coordinates = cycle(self._points.ravel().tolist())
        self.supplied_points: Floats | None = None
        self.has_asked_for_k = False
        sys.stdin = _RecordingInput(self, self._format_rows())
        sys.argv = ["submission.py", *map(self._format_answer, request.argument_questions)]

    def get_seed(self) -> int:
        return self._request.seed

    def answer_question(self, question_value: int) -> str:
        question = Question(question_value)
        self.has_asked_for_k |= question is Question.K
        if question is not Question.ROW:
            return self._format_answer(question)
        if not (line := sys.stdin.readline()):
            raise EOFError
        return line.rstrip("\n")

    def choose_option(self, option: str) -> str:
        input()  # records that the checker made a choice
        return option

    def parse_options(self, original: _Original, /, *_: object) -> Any:
        parser = getattr(original, "__self__")  # noqa: B009
        for action in parser._actions:
            question = classify_statement(f"{action.dest} = ") or Question.UNKNOWN
            if action.default is None or question is Question.MAX_ITERATIONS:
                action.default = next(iter(action.choices or [self._format_answer(question)]))
            action.required = False
        return parser.parse_args([])

    def draw_number(self, low: float, high: float) -> float:
        number = self._rng.uniform(low, high)
        return round(number) if isinstance(low, int) else number

    def check_file(self, original: _Original, path: Any, /) -> bool:
        return bool(original(path) or Path(str(path)).suffix or str(path).isdecimal())

    def open_file(self, original: _Original, /, *args: Any, **kwargs: Any) -> Any:
        if "r" in next(iter(args[1:]), kwargs.get("mode", "r")):
            return self.read_table(original, *args, **kwargs)
        return original(os.devnull, *args[1:], **kwargs)

    def read_table(self, original: _Original, /, *args: Any, **kwargs: Any) -> Any:
        source, *others = args or [kwargs.pop(next(iter(kwargs)))]
        if not isinstance(source, io.IOBase):
            Path(_DATA_PATH).write_bytes(self._build_content(str(source)))
            source = _DATA_PATH
        return original(source, *others, **kwargs)

    def read_centroids(self, original: _Original, _: object, /, *args: Any, **kwargs: Any) -> Any:
        """Replace a file of initial centroids with the first few points."""
        lines = self._format_rows().splitlines(keepends=True)
        Path(_CENTROID_PATH).write_text("".join(lines[:INPUT_ANSWER]))
        return original(_CENTROID_PATH, *args, **kwargs)

    def read_workbook(self, *_: object, **kwargs: Any) -> Any:
        options = {name: kwargs[name] for name in ("header", "names") if name in kwargs}
        text = io.BytesIO(self._build_content(""))
        return import_module("pandas").read_csv(
            text, sep=self._request.file_format.delimiter, **options
        )

    def record_read(self) -> None:
        self.supplied_points = self._points * 1.0

    def read_array(self, *_: object, **__: object) -> Any:
        self.record_read()
        return self._points.copy()

    def replace_stub(self, value: Any, target_count: int, uses_arrays: bool) -> Any:
        """Return `value`, or if it is a stub, the points and then labels for the other targets."""
        if not isinstance(value, StubModule):
            return value
        points = self.read_array() if uses_arrays else self.read_json()
        labels = np.arange(len(points)) % INPUT_ANSWER
        return (points, *[labels] * (target_count - 1)) if target_count > 1 else points

    def read_json(self, *_: object, **__: object) -> Any:
        return self.read_array().tolist()

    def read_matlab_file(self, *_: object, **__: object) -> Any:
        return defaultdict(self.read_array)

    def read_pixels(self, *_: object, **__: object) -> Any:
        points = self.read_array()
        colors = np.resize(points.T, (3, len(points) // IMAGE_WIDTH * IMAGE_WIDTH)).T
        self.supplied_points = pixels = ((colors - colors.min()) / np.ptp(colors) * 255).round()
        return pixels.astype(np.uint8).reshape(-1, IMAGE_WIDTH, 3)

    def read_image(self, *_: object, **__: object) -> Any:
        image_module = import_module("PIL.Image")
        image_module.Image.show = image_module.Image.save = lambda *_, **__: None
        return image_module.fromarray(self.read_pixels())

    def generate_blobs(
        self, *_: object, n_features: int = 2, centers: Any = 3, **__: object
    ) -> Any:
        points = self.read_array()
        if points.shape[1] != n_features:
            raise ValueError(f"n_features is {n_features}, but the supplied points differ.")
        class_count = (
            centers
            if isinstance(centers, int)
            else INPUT_ANSWER
            if centers is None
            else len(centers)
        )
        return points, np.arange(len(points)) % class_count

    def load_flowers(self, return_X_y: bool = False, as_frame: bool = False) -> Any:  # noqa: N803
        points, classes = np.random.uniform(0.1, 8, (150, 4)).round(3), np.arange(150) // 50
        names = [
            f"{part} {size} (cm)" for part in ("sepal", "petal") for size in ("length", "width")
        ]
        if as_frame:
            points = import_module("pandas").DataFrame(points, columns=names)
        dataset = _Dataset(data=points, target=classes, feature_names=names)
        dataset["target_names"] = np.array(["setosa", "versicolor", "virginica"])
        return (points, classes) if return_X_y else dataset

    def _build_content(self, path: str) -> bytes:
        file_format = self._request.file_format
        if Path(path) in self._own_files:
            header, *lines = Path(path).read_bytes().strip().splitlines() or [b""]
            self._rng.shuffle(lines)
            return b"\n".join([header, *lines, b""])
        self.record_read()
        names = list(file_format.column_names)
        others = [f"column{index}" for index in range(self._points.shape[1] - len(names))]
        header_line = f"{file_format.delimiter.join(names + others)}\n" if names else ""
        return (header_line + self._format_rows()).encode()

    def _format_rows(self) -> str:
        delimiter = self._request.file_format.delimiter
        return "\n".join(delimiter.join(map(str, row)) for row in self._points.tolist())

    def _format_answer(self, question: Question) -> str:
        if question in (Question.COORDINATE, Question.COLUMN, Question.COLUMN_COUNT):
            self.record_read()
        if question is Question.COORDINATE:
            return str(next(self._coordinates))
        if question is Question.COLUMN:
            column = [next(self._coordinates) for _ in self._points]
            return self._request.file_format.delimiter.join(map(str, column))
        values = {
            Question.K: INPUT_ANSWER,
            Question.PATH: _AMBIGUOUS_ANSWER,
            Question.UNKNOWN: _AMBIGUOUS_ANSWER,
            Question.MAX_ITERATIONS: _MAX_ITERATIONS,
            Question.TOLERANCE: _TOLERANCE,
            Question.POINT_COUNT: len(self._points),
            Question.COLUMN_COUNT: self._points.shape[1],
        }
        return str(values[question])


class _RecordingInput(io.StringIO):
    """A standard input that tells `supplier` when it is read."""

    def __init__(self, supplier: DataSupplier, text: str) -> None:
        super().__init__(text)
        self._supplier = supplier

    def read(self, size: int | None = -1, /) -> str:
        self._supplier.record_read()
        return super().read(size)

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        self._supplier.record_read()
        return super().readline(size)


class _Dataset(dict[str, Any]):
    """A dict whose items are also attributes, as scikit-learn's datasets are."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]
