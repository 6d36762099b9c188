"""Access to the members of a zip archive through paths such as `week7.zip/data.csv`."""

import os
import posixpath
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple
lazy import zipfile

from asciikmeans.errors import InputError
from asciikmeans.text import sanitize_text

_ENCRYPTED_FLAG, _UTF8_NAME_FLAG = 0x1, 0x800


class ArchiveMember(NamedTuple):
    """The path of a zip archive, and the normalized name of a file in it that may not exist."""

    archive_path: Path
    name: str


def is_zip_file(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)  # noqa: PTH113 - it never raises


def parse_member_path(path: str | Path) -> ArchiveMember | None:
    """Split `path` at the parent that is a zip file, or return None if there is none."""
    if archive_path := next(filter(is_zip_file, Path(path).parents), None):
        name = Path(path).relative_to(archive_path).as_posix()
        return ArchiveMember(archive_path, _normalize_member_name(name))
    return None


def list_member_names(archive_path: Path) -> list[str]:
    with _open_archive(archive_path) as archive:
        return list(_index_members(archive))


@contextmanager
def open_member(member: ArchiveMember) -> Iterator[tuple[IO[bytes], int]]:
    """Yield a stream of the content of `member`, and its declared size in bytes."""
    label = sanitize_text(f"{member.name} in {member.archive_path.name}")
    with _open_archive(member.archive_path) as archive:
        if (header := _index_members(archive).get(member.name)) is None:
            raise InputError(f"There is no file {label}. Add it to the archive.")
        if header.flag_bits & _ENCRYPTED_FLAG:
            raise InputError(f"{label} is encrypted. Create the archive without a password.")
        # With the other methods, `zipfile` decompresses each block without a size limit.
        if header.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{label} has an unsupported compression method. Use Deflate.")
        with archive.open(header) as stream:
            yield stream, header.file_size


@contextmanager
def _open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    name = sanitize_text(path.name)
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from None
    except zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError:
        raise InputError(f"{name} is not a valid zip file. Download or create it again.") from None


def _index_members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    headers = {}
    for header in archive.infolist():
        name = header.filename
        if not header.flag_bits & _UTF8_NAME_FLAG:  # macOS writes UTF-8 without setting the flag.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if not header.is_dir():
            headers[_normalize_member_name(name)] = header
    return headers


def _normalize_member_name(name: str) -> str:
    """Undo the backslashes of some Windows archivers and the decomposed accents of macOS."""
    return posixpath.normpath(unicodedata.normalize("NFC", name).replace("\\", "/"))
