"""The dataset picker, which previews built-in datasets and files in the working directory."""

from collections.abc import Callable
from pathlib import Path

from asciikmeans.datasets.builtin.catalog import get_dataset_descriptions
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.renderers.terminal.canvas.frame import Frame, Size
from asciikmeans.renderers.terminal.page import PageLayout, draw_placeholder
from asciikmeans.renderers.terminal.panels import draw_panel
from asciikmeans.runs.factory import open_run
from asciikmeans.runs.run import Run
from asciikmeans.runs.settings import Settings
from asciikmeans.text import format_count
from asciikmeans.tui.dialogs.menus import Menu
from asciikmeans.views.plot_content import PlotContent
from asciikmeans.views.run_status import describe_job_status
from asciikmeans.views.step_panels import build_thumbnail
from asciikmeans.work import Job, Work

_TABLE_SUFFIXES = ".csv .tsv .txt .dat .data .arff .gz .json .npy .mat .xlsx .xls .ods .parquet"
_DATA_FILE_SUFFIXES = (
    f"{_TABLE_SUFFIXES} .jpg .jpeg .png .gif .webp .bmp .tif .tiff .avif .pgm .ppm".split()
)
_MAX_PREVIEW_BYTES = 3_000_000


class DatasetPicker(Menu):
    """A menu of datasets with a preview.

    `on_submit` receives the work that opens the selection, or None for "another file...".
    """

    def __init__(self, current_name: str, on_submit: Callable[[Work[Run] | None], None]) -> None:
        self._descriptions, self._file_sizes = get_dataset_descriptions(), _list_data_file_sizes()
        self._preview_jobs: dict[str, Job[Run]] = {}
        items = [*self._descriptions, *self._file_sizes, "another file..."]
        selected_index = items.index(current_name) if current_name in items else 0
        super().__init__(
            "Datasets", items, lambda _: on_submit(self._open_selected_dataset()), selected_index
        )

    def get_job(self) -> Job[Run] | None:
        name = self.items[self.selected_index]
        if (
            name not in self._descriptions
            and self._file_sizes.get(name, _MAX_PREVIEW_BYTES) >= _MAX_PREVIEW_BYTES
        ):
            return None
        return self._preview_jobs.setdefault(name, Job(open_run(Settings(name))))

    def render_frame(self, size: Size) -> Frame:
        name, job = self.items[self.selected_index], self.get_job()
        run, explanation = job and job.result, Explanation("Enter opens it.")
        if run:
            details = (
                (self._descriptions[name],) if name in self._descriptions else run.dataset.notes
            )
            explanation = Explanation(
                f"{format_count(len(run.dataset), run.dataset.kind.point_noun)}, k={run.config.k}.",
                details,
            )
        elif job:
            explanation = describe_job_status(job)
        page = PageLayout(size, explanation, DisplayOptions())
        frame, content_rect = page.frame, page.content_rect
        list_rect = content_rect._replace(width=min(22, content_rect.width // 2))
        preview_rect = content_rect._replace(
            x=list_rect.width + 1, width=content_rect.width - list_rect.width - 2
        )
        if run:
            thumbnail = build_thumbnail(PlotContent(run.dataset, None), DisplayOptions())
            draw_panel(thumbnail, frame, preview_rect, DisplayOptions(page_index=None))
        else:
            draw_placeholder(frame, preview_rect, "no preview")
        frame.hit_regions["list"] = list_rect, None
        return page.compose_frame(self.render_title_line(size[0]))

    def _open_selected_dataset(self) -> Work[Run] | None:
        if self.selected_index == len(self.items) - 1:
            return None
        job = self.get_job()
        return (
            job.run_remaining()
            if job and job.done
            else open_run(Settings(self.items[self.selected_index]))
        )


def _list_data_file_sizes() -> dict[str, int]:
    try:
        paths = sorted(
            path for path in Path().iterdir() if path.suffix.lower() in _DATA_FILE_SUFFIXES
        )
        return {path.name: path.stat().st_size for path in paths if path.is_file()}
    except OSError:
        return {}
