"""Loading of built-in lessons and lesson files."""

from asciikmeans.lessons.document import read_lesson_document
from asciikmeans.lessons.fields import prefix_errors
from asciikmeans.lessons.lesson import Lesson, Scene, SceneEntry
from asciikmeans.lessons.lookup import (
    COURSE_DIRECTORY,
    COURSE_LESSONS,
    FULL_COURSE_NAME,
    find_lesson_file,
)
from asciikmeans.lessons.outline import SceneDefinition, format_lesson_title, read_outline
from asciikmeans.lessons.scene import build_scene
from asciikmeans.work import Job, Work


def load_builtin_titles() -> dict[str, str]:
    """Return the title and duration of each built-in lesson and the full course, keyed by name."""
    documents = {name: read_lesson_document(find_lesson_file(name)) for name in COURSE_LESSONS}
    total_minutes = sum(document["minutes"] for document in documents.values())
    titles = {name: format_lesson_title(document) for name, document in documents.items()}
    return titles | {FULL_COURSE_NAME: f"All of them, one after another ({total_minutes} min)"}


def open_lesson(name: str, is_shared: bool = False) -> Work[Lesson]:
    """Open the built-in lesson, lesson file or zip file `name`.

    The scenes of a file are built immediately, so that errors are reported before anything is
    shown. Built-in scenes are built on demand. `is_shared` redacts a file's data for a handout.
    """
    outline = read_outline(name)
    entries = [
        SceneEntry(scene.title, scene.section, Job(_prepare_scene(scene, is_shared)))
        for scene in outline.scenes
    ]
    lesson = Lesson(outline.title, entries)
    if name in COURSE_LESSONS:
        return lesson._replace(next_lesson=(*COURSE_LESSONS, "")[COURSE_LESSONS.index(name) + 1])
    if name != FULL_COURSE_NAME:
        yield from lesson.prepare_scenes()
    return lesson


def _prepare_scene(scene: SceneDefinition, is_shared: bool) -> Work[Scene]:
    directory = scene.path.parent
    is_redacted = is_shared and directory != COURSE_DIRECTORY
    with prefix_errors(scene.location):
        return (yield from build_scene(scene.fields, directory, scene.version, is_redacted))
