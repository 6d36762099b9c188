"""Resolution of a lesson's name to its file: a built-in one, one on disk, or one in a zip file."""

from contextlib import suppress
from pathlib import Path, PurePosixPath

from asciikmeans.datasets.readers.byte_input import is_existing_input
from asciikmeans.datasets.readers.zip_archive import is_zip_file, list_member_names
from asciikmeans.errors import InputError, suggest_close_match
from asciikmeans.lessons.document import read_lesson_document
from asciikmeans.lessons.fields import resolve_lesson_path
from asciikmeans.text import join_with_and, sanitize_text

COURSE_LESSONS = (
    "intro",
    "by-hand",
    "starts",
    "choosing-k",
    "limits",
    "pictures",
    "variants",
    "beyond",
)
FULL_COURSE_NAME = "course"
COURSE_DIRECTORY = Path(__file__).parent / "course"
ARCHIVE_LESSON_NAME = "lesson.toml"
_MAX_PARSED_CANDIDATES = 50


def find_lesson_file(name: str, directory: Path | None = None) -> Path:
    """Return the TOML file of the lesson `name`, which a lesson in `directory` may refer to.

    The full course has a path, but no file: its document is generated.
    """
    if name in (*COURSE_LESSONS, FULL_COURSE_NAME):
        return COURSE_DIRECTORY / f"{name}.toml"
    source = resolve_lesson_path(name, directory) if directory else name
    if not is_existing_input(source):
        suggestion = (
            suggest_close_match(name, COURSE_LESSONS)
            or " 'asciikmeans lesson --list' names the built-in ones."
        )
        raise InputError(sanitize_text(f"There is no lesson or file '{name}'.{suggestion}"))
    path = Path(source)
    return _find_archived_lesson(path) if is_zip_file(path) else path


def _find_archived_lesson(archive_path: Path) -> Path:
    """Return the outermost lesson file in `archive_path` that no other one includes."""
    paths = [
        archive_path / name
        for name in list_member_names(archive_path)
        if _is_lesson_member(PurePosixPath(name))
    ]
    if not paths:
        raise InputError(sanitize_text(f"{archive_path.name} contains no lesson (.toml) file."))
    min_depth = min(len(path.parts) for path in paths)
    paths = [path for path in paths if len(path.parts) == min_depth]
    if 1 < len(paths) <= _MAX_PARSED_CANDIDATES:
        paths = _filter_root_lessons(paths) or paths
    preferred_names = ARCHIVE_LESSON_NAME, f"{archive_path.stem}.toml"
    paths = [path for path in paths if path.name in preferred_names] or paths
    if len(paths) > 1:
        raise InputError(
            sanitize_text(
                f"{archive_path.name} contains {join_with_and([path.name for path in paths])}. "
                f"Name one of them, as in {paths[0]}"
            )
        )
    return paths[0]


def _is_lesson_member(name: PurePosixPath) -> bool:
    """Return whether `name` is a TOML file with a relative path, and not macOS metadata."""
    return name.suffix.lower() == ".toml" and not any(
        part.startswith((".", "/", "__MACOSX")) or ":" in part for part in name.parts
    )


def _filter_root_lessons(paths: list[Path]) -> list[Path]:
    """Return the valid lessons among `paths` that none of the others includes."""
    valid_paths, included_paths = [], set[Path]()
    for path in paths:
        with suppress(InputError):
            scenes = read_lesson_document(path)["scene"]
            included_paths |= {path.parent / str(scene.get("include", "")) for scene in scenes}
            valid_paths.append(path)
    return [path for path in valid_paths if path not in included_paths]
