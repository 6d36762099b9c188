"""The files that a submission imports or reads, and the submissions in a directory."""

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from itertools import chain, islice, product
from pathlib import Path
from typing import NamedTuple

from asciikmeans.checker.discovery.source_parser import ParsedSource, read_source
from asciikmeans.checker.execution.protocol import PACKAGE_NAME
from asciikmeans.errors import InputError

CODE_SUFFIXES = (".py", ".ipynb")
MAX_FILES_PER_SUBMISSION = 50
_MAX_DATA_FILE_BYTES = 50_000_000
_MAX_LIBRARY_COUNT = 50
_SLOW_MODULE_PATTERN = re.compile(
    r"pandas|PIL\.Image|(scipy|sklearn)\.[a-z][a-z_]{0,30}(\.distance)?"
)
_IGNORED_DIRECTORIES = ("__pycache__", "__MACOSX", "node_modules", "site-packages")


class ProjectFiles(NamedTuple):
    """What a source file needs from the directories around it."""

    search_path: list[Path]
    packages: dict[str, Path]  # by the name under which the submission imports them
    modules: list[Path]
    data_files: dict[str, Path]  # by the relative path that the code names


def find_project_files(path: Path, source: ParsedSource) -> ProjectFiles:
    """Resolve the imports of the file `path` that are its own, directly or through each other."""
    directory = path.absolute().parent
    packages = {PACKAGE_NAME.partition(".")[0]: directory.parent, PACKAGE_NAME: directory}
    project, pending = ProjectFiles([directory], packages, [], {}), [source]
    while pending and len(project.modules) < MAX_FILES_PER_SUBMISSION:
        for node in chain.from_iterable(ast.walk(item.node) for item in pending.pop().statements):
            for module in _resolve_import(node, directory, project):
                if module not in project.modules and module != path.absolute():
                    project.modules.append(module)
                    with suppress(InputError):  # importing it reports the error
                        pending.append(read_source(module))
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                with suppress(OSError, ValueError):
                    file = (directory / node.value).resolve()
                    name = file.relative_to(directory.resolve())
                    if file.is_file() and file.stat().st_size <= _MAX_DATA_FILE_BYTES:
                        project.data_files[str(name)] = file
    return project


def list_slow_libraries(source: ParsedSource) -> tuple[str, ...]:
    """Return the modules of large libraries that the top-level statements of `source` import."""
    names = []
    for node, *_ in source.statements:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    slow_names = (name for name in dict.fromkeys(names) if _SLOW_MODULE_PATTERN.fullmatch(name))
    return tuple(islice(slow_names, _MAX_LIBRARY_COUNT))


def _resolve_import(node: ast.AST, directory: Path, project: ProjectFiles) -> Iterator[Path]:
    """Yield the submission's own files that `node` imports, and add their packages to `project`.

    A submission is often unpacked under another name than its package had, so the leading parts
    of an unknown module name may stand for its directory.
    """
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return
    prefix = [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
    level = node.level if isinstance(node, ast.ImportFrom) else 0
    for alias in node.names:
        parts = ".".join([*prefix, alias.name]).split(".")
        is_installed = parts[0] in sys.stdlib_module_names or PathFinder.find_spec(parts[0])
        roots = [directory.parent if level > 1 else directory]
        roots += [directory.parent] * (not level and len(parts) > 1 and not is_installed)
        for root, start in product(roots, range(1 if is_installed or level else len(parts))):
            stems = (root.joinpath(*parts[start:end]) for end in range(len(parts), start, -1))
            files = (file for stem in stems for file in (Path(f"{stem}.py"), stem / "__init__.py"))
            if file := next(filter(os.path.isfile, files), None):
                project.packages.update(
                    {".".join(parts[:end]): root for end in range(1, start + 1)}
                )
                if not start and not level and root not in project.search_path:
                    project.search_path.append(root)
                yield file
                break


def list_submissions(paths: Iterable[Path]) -> list[Path]:
    """Return `paths`, with each directory replaced by its code files and its subdirectories."""
    submissions = []
    for path in paths:
        if not path.is_dir():
            submissions.append(path)
            continue
        entries = (entry for entry in sorted(path.iterdir()) if not _is_ignored(entry))
        submissions += [
            entry for entry in entries if entry.is_dir() or entry.suffix.lower() in CODE_SUFFIXES
        ]
    return submissions


def list_code_files(directory: Path) -> list[Path]:
    """Return the code files in `directory` and below it, shallowest first, up to the limit."""
    files, pending = list[Path](), [directory]
    while pending and len(files) < MAX_FILES_PER_SUBMISSION:
        for entry in sorted(pending.pop(0).iterdir()):
            if entry.is_dir(follow_symlinks=False) and not _is_ignored(entry):
                pending.append(entry)
            elif entry.suffix.lower() in CODE_SUFFIXES and not _is_ignored(entry):
                files.append(entry)
    return files[:MAX_FILES_PER_SUBMISSION]


def _is_ignored(path: Path) -> bool:
    is_environment = (path / "pyvenv.cfg").exists()
    return is_environment or path.name.startswith(".") or path.name in _IGNORED_DIRECTORIES
