"""Copies of a lesson with every file that it needs, in a directory or in one zip file."""

import os
import zipfile
from copy import deepcopy
from itertools import chain, count, groupby
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Table

from asciikmeans.datasets.readers.byte_input import read_raw_bytes
from asciikmeans.datasets.readers.zip_archive import parse_member_path
from asciikmeans.lessons.document import read_lesson_text
from asciikmeans.lessons.fields import is_file_source, resolve_lesson_path
from asciikmeans.lessons.lookup import ARCHIVE_LESSON_NAME
from asciikmeans.lessons.outline import FULL_COURSE_PATH, LessonOutline, SceneDefinition
from asciikmeans.runs.data_sources import is_builtin_dataset
from asciikmeans.runs.file_system import (
    check_output_is_not_input,
    check_overwrite_allowed,
    is_same_file,
    open_atomic_writer,
)
from asciikmeans.work import Progress, Work


def write_editable_copy(outline: LessonOutline, path: Path, force: bool) -> Work[list[str]]:
    """Write `outline` to the TOML file `path`, and return the names of the files beside it."""
    bundle = _LessonBundle(outline, path.name, with_notes=True)
    bundle.check_inputs_are_preserved(path)
    pending_paths = {}
    # Check every path first, so that an error leaves no partial copy.
    for name in bundle.file_names:
        yield Progress(f"checking {name}")
        target_path = path.with_name(name)
        if name == path.name or not bundle.has_same_content(name, target_path):
            bundle.check_inputs_are_preserved(target_path)
            check_overwrite_allowed(target_path, force)
            pending_paths[name] = target_path
    for name, target_path in reversed(pending_paths.items()):  # The lesson file is written last.
        yield Progress(f"writing {name}")
        with open_atomic_writer(target_path, force) as file:
            file.write(bundle.read_content(name))
    return bundle.file_names[1:]


def write_zip_archive(
    outline: LessonOutline, path: Path, force: bool, with_notes: bool
) -> Work[list[str]]:
    """Write `outline` to the zip file `path`, and return the names of the other files in it."""
    bundle = _LessonBundle(outline, ARCHIVE_LESSON_NAME, with_notes)
    bundle.check_inputs_are_preserved(path)
    with open_atomic_writer(path, force) as file, zipfile.ZipFile(file, "w") as archive:
        for name in bundle.file_names:
            yield Progress(f"writing {name}")
            archive.writestr(name, bundle.read_content(name), zipfile.ZIP_DEFLATED)
    return bundle.file_names[1:]


class _LessonBundle:
    """The files of a self-contained lesson, with distinct names for one flat directory.

    Included scenes are inlined. Those in another format version go to a separate lesson file.
    """

    def __init__(self, outline: LessonOutline, lesson_name: str, with_notes: bool) -> None:
        self._with_notes = with_notes
        self._lesson_paths = {outline.path, *(scene.path for scene in outline.scenes)}
        self._documents = {
            path: tomlkit.parse(read_lesson_text(path))
            for path in self._lesson_paths - {FULL_COURSE_PATH}
            if with_notes  # Comments may be as private as speaker notes.
        }
        # A value is the content of a generated file, or the path of a file to copy.
        self._files: dict[str, bytes | str] = {lesson_name: b""}
        self._names_by_source: dict[str, str] = {}
        self._files[lesson_name] = self._serialize_lesson(outline, Path(lesson_name).stem)

    @property
    def file_names(self) -> list[str]:
        """The names of all files, with the lesson file first."""
        return list(self._files)

    def read_content(self, name: str) -> bytes:
        content = self._files[name]
        return content if isinstance(content, bytes) else read_raw_bytes(content)

    def has_same_content(self, name: str, path: Path) -> bool:
        if isinstance(source := self._files[name], str) and is_same_file(source, path):
            return True
        if not os.path.isfile(path):  # noqa: PTH113 - it never raises
            return False
        content = self.read_content(name)
        return path.stat().st_size == len(content) and read_raw_bytes(str(path)) == content

    def check_inputs_are_preserved(self, output_path: Path) -> None:
        for path in (*self._lesson_paths, *map(Path, self._names_by_source)):
            member = parse_member_path(path)
            check_output_is_not_input(member.archive_path if member else path, output_path)

    def _serialize_lesson(self, outline: LessonOutline, stem: str) -> bytes:
        tables, section = list[Table](), ""
        for version, group in groupby(outline.scenes, lambda scene: scene.version):
            scenes = list(group)
            if version == outline.document.get("version"):
                tables += self._build_scene_tables(scenes, section)
                section = scenes[-1].section
                continue
            document = tomlkit.document()
            document.update({"version": version} if version else {})
            content = _serialize_document(document, self._build_scene_tables(scenes, ""))
            name = self._add_file(f"{stem}-included.toml", content)
            tables.append(_create_table({"include": _format_reference(name)}))
        if outline.path in self._documents:
            document = deepcopy(self._documents[outline.path])
        else:
            document = tomlkit.document()
            document.update(outline.document)
        del document["scene"]
        document.setdefault("title", outline.path.stem)  # The default would change with the name.
        return _serialize_document(document, tables)

    def _build_scene_tables(self, scenes: list[SceneDefinition], section: str) -> list[Table]:
        """Return a table for each of `scenes`, which follow a scene in the part `section`."""
        tables = []
        for scene in scenes:
            table = self._copy_scene_table(scene)
            if table.get("part", section) != scene.section:
                table["part"] = scene.section
            section = scene.section
            if not self._with_notes:
                table.pop("notes", None)
            for fields, field_name in (
                (table, "data"),
                (table.get("versus", {}), "data"),
                (table, "image"),
            ):
                if field_name in fields:
                    self._relocate_file(fields, field_name, scene.path.parent)
            tables.append(table)
        return tables

    def _copy_scene_table(self, scene: SceneDefinition) -> Table:
        """Return the table of `scene`, with its comments and layout if they are to be kept."""
        document: Any = self._documents.get(scene.path)
        if document and isinstance(table := document["scene"][scene.scene_index], Table):
            return deepcopy(table)
        return _create_table(scene.fields)

    def _relocate_file(self, fields: dict[str, Any], field_name: str, directory: Path) -> None:
        """Add the file that `fields[field_name]` names to the bundle, and refer to the copy."""
        reference = str(fields[field_name])
        if field_name == "data" and not is_file_source(reference, directory):
            return
        source = resolve_lesson_path(reference, directory)
        if source not in self._names_by_source:
            self._names_by_source[source] = self._add_file(Path(source).name, source)
        fields[field_name] = _format_reference(self._names_by_source[source])

    def _add_file(self, preferred_name: str, content: bytes | str) -> str:
        """Add `content` under a name that is unique even on a case-insensitive file system."""
        used_names = {name.casefold() for name in self._files}
        stem, dot, suffixes = preferred_name.partition(".")
        candidates = chain([preferred_name], (f"{stem}-{n}{dot}{suffixes}" for n in count(2)))
        name = next(name for name in candidates if name.casefold() not in used_names)
        self._files[name] = content
        return name


def _format_reference(name: str) -> str:
    """Return the file name `name` so that it is not read as a dataset or a home directory."""
    return f"./{name}" if is_builtin_dataset(name) or name.startswith("~") else name


def _create_table(fields: dict[str, Any]) -> Table:
    table = tomlkit.table()
    table.update(fields)
    return table


def _serialize_document(document: tomlkit.TOMLDocument, scene_tables: list[Table]) -> bytes:
    """Return `document` followed by `scene_tables`, with an empty line between the blocks."""
    blocks = [document.as_string()]
    for table in scene_tables:
        tables = tomlkit.aot()
        tables.append(table)
        blocks.append(tomlkit.dumps(tomlkit.document().add("scene", tables)))
    return ("\n\n".join(filter(None, (block.strip() for block in blocks))) + "\n").encode()
