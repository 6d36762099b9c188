"""Construction of a scene's stops, with placeholders substituted in captions and notes."""

import re
from functools import partial
from typing import Any

from asciikmeans.errors import InputError
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.step_explanations import explain_centroid, explain_point
from asciikmeans.lessons.fields import prefix_errors
from asciikmeans.lessons.lesson import Stop
from asciikmeans.lessons.markup import parse_markup
from asciikmeans.rich_text import RichText
from asciikmeans.text import sanitize_multiline_text
from asciikmeans.views.view import View
from asciikmeans.work import Work

MAX_CAPTION_LENGTH = 1000  # characters; a longer caption leaves no rows for the plot at 80x24
_MAX_NOTE_LENGTH = 10_000


def build_stops(fields: dict[str, Any], view: View) -> Work[tuple[list[Stop], list[str]]]:
    """Return the stops that `fields` defines for `view`, and a warning for each clamped stop.

    A stop beyond the end of `view` is clamped to the last position.
    """
    first_number = 1 if view.is_search else 0  # ranks and k are one-based
    last_position, warnings = len(view) - 1, dict[str, None]()

    def parse_position(key: object) -> int:
        if key == "last":
            return last_position
        if not re.fullmatch(r"[0-9]{1,9}", str(key)) or int(str(key)) < first_number:
            raise InputError(
                f"there is no stop '{key}'. Use {first_number} to {last_position + first_number}, "
                "or last."
            )
        # Clamp instead of raising, because an improved search may take fewer steps.
        if (index := int(str(key)) - first_number) > last_position:
            warnings[
                f"there is no stop {key}, so it is shown at the last, "
                f"{last_position + first_number}."
            ] = None
        return min(index, last_position)

    captions: dict[int, list[tuple[str, str]]] = {}
    raw_captions = {"0": fields["text"]} if "text" in fields else fields.get("captions", {})
    for key, texts in raw_captions.items():
        with prefix_errors("captions"):
            stop_captions = captions.setdefault(parse_position(key), [])
        stop_captions += [(key, text) for text in ([texts] if isinstance(texts, str) else texts)]
    requested_stops = fields.get("stops", [] if captions else "all")
    with prefix_errors("stops"):
        positions = set(
            range(len(view)) if requested_stops == "all" else map(parse_position, requested_stops)
        )
        if not positions and not captions:
            raise InputError("a scene needs at least one.")

    with prefix_errors("play"):
        played_positions = set(map(parse_position, fields.get("play", ())))
        positions |= played_positions

    notes = fields.get("notes", {})
    with prefix_errors("notes"):
        stop_positions = sorted(positions | set(captions))
        notes_by_position: dict[int, str] = (
            {stop_positions[0]: notes} if isinstance(notes, str) else {}
        )
        for key, text in () if isinstance(notes, str) else notes.items():
            notes_by_position[parse_position(key)] = (
                f"{notes_by_position.get(parse_position(key), '')}\n{text}"
            )
        if unmatched_positions := notes_by_position.keys() - set(stop_positions):
            raise InputError(
                f"{min(unmatched_positions) + first_number} is not one of this scene's stops."
            )
    stops = []
    for position in stop_positions:
        with prefix_errors("view"):
            yield from view.run_pending_jobs(position)
        for key, text in captions.get(position) or [("", "")]:
            with prefix_errors("text" if "text" in fields else f"captions.{key}"):
                variables = view.get_caption_variables(position)
                caption = _parse_text(text, variables, MAX_CAPTION_LENGTH)
            with prefix_errors("notes"):
                note = _parse_text(notes_by_position.pop(position, ""), variables, _MAX_NOTE_LENGTH)
            calculation = _explain_inspected_item(fields, view, position)
            stops.append(Stop(position, caption, note, calculation, position in played_positions))
    return stops, list(warnings)


def _explain_inspected_item(
    fields: dict[str, Any], view: View, position: int
) -> Explanation | None:
    """Explain the point or centroid that `fields` selects at `position`, or return None."""
    run = view.run
    if "point" in fields:
        if not 1 <= fields["point"] <= len(run.get_dataset_at(position)):
            raise InputError(
                f"point: use a row from 1 to {len(run.get_dataset_at(position))}, "
                f"not {fields['point']}."
            )
        return explain_point(run, position, fields["point"] - 1)
    if "centroid" in fields:
        if not position or not 0 <= fields["centroid"] < len(
            run.get_state_summary(position).centroids
        ):
            raise InputError(f"centroid: step {position} has no centroid {fields['centroid']}.")
        return explain_centroid(run, position, fields["centroid"])
    return None


def _parse_text(source: str, placeholder_values: dict[str, str], max_length: int) -> RichText:
    # An escape does not count, so that a migrated caption stays within the limit.
    if (length := len(re.sub(r"\\(.)", r"\1", source))) > max_length:
        raise InputError(
            f"{length:,} characters exceed the limit of {max_length:,}. "
            "Split the caption into a list of two."
        )
    return parse_markup(
        source, partial(substitute_placeholders, placeholder_values=placeholder_values)
    )


def substitute_placeholders(caption: str, placeholder_values: dict[str, str]) -> str:
    """Replace each {name} in `caption` from `placeholder_values`, and unescape doubled braces."""

    def get_replacement(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        if match[1] not in placeholder_values:
            raise InputError(
                f"there is no {match[0]} at this stop. It has: {', '.join(placeholder_values)}."
            )
        return sanitize_multiline_text(placeholder_values[match[1]])

    return re.sub(r"\{\{|\}\}|\{([^{}]*)\}", get_replacement, caption)
