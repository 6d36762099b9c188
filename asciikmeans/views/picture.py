"""The view for a lesson scene that shows an image file."""

import numpy as np

from asciikmeans.datasets.kinds import ImageKind
from asciikmeans.errors import InputError
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.figure import Figure
from asciikmeans.figures.images import Photo
from asciikmeans.runs.data_sources import is_data_file
from asciikmeans.runs.run import Run
from asciikmeans.views.view import View, ViewContext
lazy from asciikmeans.datasets.images import open_image
lazy from asciikmeans.datasets.readers.byte_input import read_input_bytes

_MAX_IMAGE_SIZE = 1600  # pixels


class PictureView(View):
    """The pixels of the run's dataset, with no clusters."""

    name = "image"
    scene_fields = ("image",)
    alt_text_prefix = "An image"

    def __init__(self, context: ViewContext) -> None:
        if not self.can_display(context.run):
            raise InputError(f"{context.run.dataset.name} is not an image.")
        super().__init__(context)
        dataset = context.run.dataset
        image = open_image(read_input_bytes(context.run.settings.data), dataset.name)
        image.thumbnail((_MAX_IMAGE_SIZE, _MAX_IMAGE_SIZE))
        self._photo = Photo(dataset, detailed_pixels=np.array(image.convert("RGBA")))

    @classmethod
    def can_display(cls, run: Run) -> bool:
        return isinstance(run.dataset.kind, ImageKind) and is_data_file(run.settings.data)

    def __len__(self) -> int:
        return 1

    def with_run(self, run: Run, is_same_data: bool) -> None:
        return None

    def build_figure(self, position: int, display: DisplayOptions) -> Figure:
        explanation = display.explanation or Explanation("")
        return Figure(title=display.title, panels=(self._photo,), explanation=explanation)

    def get_caption_variables(self, position: int) -> dict[str, str]:
        return {}
