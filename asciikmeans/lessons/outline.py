"""The outline of a lesson: its scenes before they are built, with every `include` expanded."""

import os
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from asciikmeans.errors import InputError, suggest_close_match
from asciikmeans.lessons.document import LESSON_FORMAT_VERSION, read_lesson_document
from asciikmeans.lessons.fields import prefix_errors, validate_fields
from asciikmeans.lessons.lookup import (
    COURSE_DIRECTORY,
    COURSE_LESSONS,
    FULL_COURSE_NAME,
    find_lesson_file,
)
from asciikmeans.text import join_with_and, sanitize_text

FULL_COURSE_PATH = find_lesson_file(FULL_COURSE_NAME)
_MAX_SCENE_COUNT = 1000  # after an include
_MAX_INCLUDE_DEPTH = 20
_INCLUDE_FIELD_TYPES = {
    "include": str,
    "scenes": Annotated[list[str], msgspec.Meta(min_length=1)],
    "part": str,
}


class SceneDefinition(NamedTuple):
    """The unvalidated fields of a scene, and the lesson file that defines them."""

    fields: dict[str, Any]
    path: Path
    scene_index: int  # in the file at `path`
    version: int | None
    section: str

    @property
    def title(self) -> str:
        return sanitize_text(str(self.fields.get("title", "")))

    @property
    def location(self) -> str:
        """The prefix of an error message about this scene."""
        title_suffix = f' ("{self.title}")' if self.title else ""
        return f"{self.path.name}, scene {self.scene_index + 1}{title_suffix}"


class LessonOutline(NamedTuple):
    """A lesson's file, its parsed document, and its own and included scenes in order."""

    path: Path
    document: dict[str, Any]
    scenes: list[SceneDefinition]

    @property
    def title(self) -> str:
        return format_lesson_title({"title": self.path.stem} | self.document)


def read_outline(name: str) -> LessonOutline:
    """Return the outline of the built-in lesson, lesson file or zip file `name`."""
    return _OutlineReader().read_outline(find_lesson_file(name))


def format_lesson_title(document: dict[str, Any]) -> str:
    return sanitize_text(document["title"]) + (
        f" ({document['minutes']} min)" if "minutes" in document else ""
    )


class _OutlineReader:
    """Expands includes recursively. It reads each file once, which bounds the running time."""

    def __init__(self) -> None:
        self._outlines: dict[str, LessonOutline] = {}
        self._ancestor_names: dict[str, str] = {}  # by real path, outermost first

    def read_outline(self, path: Path) -> LessonOutline:
        real_path = os.path.realpath(path)
        if real_path not in self._outlines:
            document = (
                _build_course_document() if path == FULL_COURSE_PATH else read_lesson_document(path)
            )
            self._ancestor_names[real_path] = path.name
            scenes = self._expand_scenes(document, path)
            del self._ancestor_names[real_path]
            self._outlines[real_path] = LessonOutline(path, document, scenes)
        return self._outlines[real_path]

    def _expand_scenes(self, document: dict[str, Any], path: Path) -> list[SceneDefinition]:
        scenes, section = list[SceneDefinition](), ""
        for index, fields in enumerate(document["scene"]):
            section = sanitize_text(str(fields.get("part", section)))
            scene = SceneDefinition(fields, path, index, document.get("version"), section)
            if "include" not in fields:
                scenes.append(scene)
                continue
            scenes += [
                included._replace(
                    section=section if "part" in fields else included.section or section
                )
                for included in self._read_included_scenes(scene)
            ]
            with prefix_errors(scene.location):
                _check_scene_count(len(scenes))
        return scenes

    def _read_included_scenes(self, scene: SceneDefinition) -> list[SceneDefinition]:
        with prefix_errors(scene.location):
            if other_names := sorted(scene.fields.keys() - _INCLUDE_FIELD_TYPES.keys()):
                raise InputError(
                    f"{other_names[0]}: a scene with include accepts only scenes and part."
                )
            fields = validate_fields(scene.fields, _INCLUDE_FIELD_TYPES)
            with prefix_errors("include"):
                path = find_lesson_file(fields["include"], scene.path.parent)
                self._check_include_allowed(path)
        # An error in the included file names that file, so it needs no prefix.
        scenes = self.read_outline(path).scenes
        with prefix_errors(f"{scene.location}: scenes"):
            return _select_scenes(scenes, fields["scenes"]) if "scenes" in fields else scenes

    def _check_include_allowed(self, path: Path) -> None:
        if os.path.realpath(path) in self._ancestor_names:
            chain = " -> ".join([*self._ancestor_names.values(), path.name])
            raise InputError(f"the includes form a cycle ({chain}). Remove one of them.")
        if len(self._ancestor_names) > _MAX_INCLUDE_DEPTH:
            raise InputError(
                f"the includes are nested more than {_MAX_INCLUDE_DEPTH} deep. "
                "Include the innermost lesson directly."
            )


def _select_scenes(scenes: list[SceneDefinition], titles: list[str]) -> list[SceneDefinition]:
    """Return the `scenes` that have one of `titles`, in the order of `titles`."""
    scenes_by_title: dict[str, list[SceneDefinition]] = {}
    for scene in scenes:
        scenes_by_title.setdefault(scene.title, []).append(scene)
    selected_scenes = []
    for title in titles:
        if title not in scenes_by_title:
            known_titles = join_with_and([f"'{known}'" for known in scenes_by_title])
            suggestion = suggest_close_match(title, scenes_by_title) or f" It has {known_titles}."
            raise InputError(f"the included lesson has no scene '{title}'.{suggestion}")
        selected_scenes += scenes_by_title[title]
        _check_scene_count(len(selected_scenes))
    return selected_scenes


def _check_scene_count(scene_count: int) -> None:
    if scene_count > _MAX_SCENE_COUNT:
        raise InputError(
            f"{scene_count:,} scenes exceed the limit of {_MAX_SCENE_COUNT:,}. Include fewer."
        )


def _build_course_document() -> dict[str, Any]:
    """Return a lesson that begins with an overview scene and includes every built-in lesson."""
    includes = []
    for lesson_number, name in enumerate(COURSE_LESSONS, 1):
        title = format_lesson_title(read_lesson_document(COURSE_DIRECTORY / f"{name}.toml"))
        includes.append({"include": name, "part": f"{lesson_number}. {title}"})
    overview = {"title": "k-means", "text": "\n".join(include["part"] for include in includes)}
    return {
        "version": LESSON_FORMAT_VERSION,
        "title": "k-means: the whole course",
        "scene": [overview, *includes],
    }
