"""The view for text-only lesson scenes."""

import ast
import inspect
from functools import cache

from asciikmeans import textbook
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.figure import Figure
from asciikmeans.figures.panel import TextPanel
from asciikmeans.runs.run import Run
from asciikmeans.views.view import View


class TextView(View):
    """A full-screen caption in which indented lines, such as code, are highlighted."""

    name = "text"
    scene_fields = ("text",)
    needs_metric = False
    is_text = True

    def __len__(self) -> int:
        return 1

    def with_run(self, run: Run, is_same_data: bool) -> None:
        return None

    def build_figure(self, position: int, display: DisplayOptions) -> Figure:
        explanation = display.explanation or Explanation("")
        panels = (TextPanel(explanation.note),)
        return Figure(title=display.title, panels=panels, explanation=explanation)

    def get_caption_variables(self, position: int) -> dict[str, str]:
        return _load_textbook_snippets()


@cache
def _load_textbook_snippets() -> dict[str, str]:
    """Return each `textbook` function's source with 2-space indents and no types or docstring."""
    snippets = {}
    for node in ast.parse(inspect.getsource(textbook)).body:
        if isinstance(node, ast.FunctionDef):
            names = ", ".join(argument.arg for argument in node.args.args)
            body = inspect.getsource(getattr(textbook, node.name)).splitlines()[2:]
            lines = [f"def {node.name}({names}):", *body]
            snippets[f"textbook_{node.name}"] = "\n".join(
                " " + line.replace("    ", "  ") for line in lines
            )
    return snippets
