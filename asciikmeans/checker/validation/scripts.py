"""Check a script, or code on global data, by replacing the variable that holds its points."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.checker.discovery.code_index import CodeIndex
from asciikmeans.checker.discovery.function_finder import FunctionSpec
from asciikmeans.checker.discovery.parameter_binding import (
    ArgumentKind,
    FunctionRole,
    ParameterSpec,
    infer_argument_kind,
    is_coordinate_pair,
)
from asciikmeans.checker.discovery.source_parser import Statement, get_defined_name
from asciikmeans.checker.execution.conventions import IMAGE_DOMAIN, InputDomain
from asciikmeans.checker.execution.protocol import Scope
from asciikmeans.checker.execution.result_parser import to_float_array
from asciikmeans.checker.execution.submission import Submission
from asciikmeans.checker.validation.clustering_search import MAX_INFERRED_K
from asciikmeans.checker.validation.kmeans_validator import KMeansValidator
from asciikmeans.checker.validation.program_validator import ProgramValidator

_MAX_VARIABLES, _MAX_CLASS_COUNT = 8, 3
_PROBE_WORK_BUDGET, _MAX_QUICK_WORK = 400_000, 150_000
_POINT_COUNT, _MAX_POINT_COUNT = 40, 2000


def list_clustering_statements(code: CodeIndex, update_name: str | None) -> list[ast.stmt]:
    """Return the top-level statements that run a clustering loop, or repeat `update_name`."""
    nodes = (item.node for item in code.statements if not get_defined_name(item.node))
    return [
        node
        for node in nodes
        if repeats_call(node, update_name)
        or code.has_clustering_loop(ast.parse(code.get_reachable_text(node)))
    ]


def repeats_call(node: ast.stmt, name: str | None) -> bool:
    """Return whether `node` is a loop that calls the function `name` itself."""
    return bool(name) and isinstance(node, ast.For | ast.While) and f"{name}(" in ast.unparse(node)


def generate_script_validators(
    submission: Submission, nodes: Sequence[ast.stmt]
) -> Iterator[KMeansValidator]:
    """Yield probed validators for the script whose clustering statements are `nodes`.

    Running it as it is written needs the fewest guesses, but its own data may be large.
    """
    if not nodes:
        return
    statements = submission.code.statements
    loop_indices = tuple(index for index, item in enumerate(statements) if item.node in nodes)
    program = ProgramValidator(submission, submission.code, loop_indices)
    program.detect_convention()
    is_quick = program.is_confirmed and program.best_probe.reply.work_count <= _MAX_QUICK_WORK
    if is_quick:
        yield program
    work_limit = submission.work_count + _PROBE_WORK_BUDGET
    for validator in _generate_variable_validators(submission, nodes, loop_indices):
        validator.detect_convention()
        if validator.probes and (validator.best_probe.has_answer or validator.has_infinite_loop):
            yield validator
        if validator.is_confirmed or submission.work_count > work_limit:
            break
    if program.probes and not is_quick:  # if it is unconfirmed, it shows what went wrong
        yield program


def _generate_variable_validators(
    submission: Submission, nodes: Sequence[ast.stmt], loop_indices: tuple[int, ...]
) -> Iterator[KMeansValidator]:
    """Yield a validator for each global variable that may hold the script's points.

    A first run on the script's own data shows their shape and range, which constants may assume.
    """
    code, role = submission.code, FunctionRole.KMEANS
    variables = submission.run_script(loop_indices).variables or {}
    used_names = [name for node in nodes for name in code.find_used_names(node)]
    needed_indices = code.select_for_script(loop_indices)
    earlier = [code.statements[index] for index in needed_indices if index not in loop_indices]
    stored_names = [name for item in earlier for name in sorted(item.stored_names)]
    names = [name for name in dict.fromkeys(stored_names) if name in code.variable_names]
    kinds = {name: infer_argument_kind(name, role) for name in names}
    definitions = {
        name: next(item for item in earlier if name in item.stored_names) for name in names
    }
    settings = tuple(
        ParameterSpec(name, True, Scope.GLOBAL)
        for name, kind in kinds.items()
        if _is_setting(kind, definitions[name], name in variables, code)
    )

    setting_names = {item.name for item in settings}
    groups = [(name,) for name in names if name not in setting_names] + [
        pair for pair in pairwise(names) if is_coordinate_pair(*pair)
    ]
    tables = {group: _read_table(variables, group) for group in groups}
    groups = [group for group in groups if tables[group] is not None or _is_unset(variables, group)]
    groups.sort(
        key=lambda group: (
            group[0] not in used_names,
            tables[group] is None,
            len(group) == 1 and kinds[group[0]] is not ArgumentKind.POINTS,
        )
    )
    traits = code.find_traits("\n".join(map(code.get_reachable_text, nodes)))._replace(
        reads_files=False, point_class=None
    )
    for group in groups[:_MAX_VARIABLES]:
        roles = (
            (ArgumentKind.POINTS,)
            if len(group) == 1
            else (ArgumentKind.X_VALUES, ArgumentKind.Y_VALUES)
        )
        parameters = tuple(
            ParameterSpec(name, True, Scope.GLOBAL, kind=kind)
            for name, kind in zip(group, roles, strict=True)
        )
        script = FunctionSpec(
            "", parameters + settings, traits, has_loop=True, loop_indices=loop_indices
        )
        validator = KMeansValidator(submission, script)
        table = tables[group]
        validator.domains = (
            _guess_domains(variables)
            if table is None
            else _list_domains(table, all(_has_integers(variables[name]) for name in group))
        )
        yield validator


def _is_setting(
    kind: ArgumentKind | None, definition: Statement, is_set: bool, code: CodeIndex
) -> bool:
    """Return whether the checker should supply the variable that `definition` sets.

    `is_set` is False if the script could not, as when it reads a command-line argument or a file.
    """
    text = ast.unparse(definition.node)
    if kind is ArgumentKind.MAX_ITERATIONS:  # and not the start of a counter
        return not is_set or bool(re.search(r"= ([2-9]|\d\d+|int\(.*)$", text))
    if kind is ArgumentKind.CENTROIDS:  # and not computed from the points
        return not (is_set or definition.read_names & code.variable_names)
    is_container = re.search(r"= ([\[{]|(np|numpy)\.)", text)  # `clusters` may be labels
    return kind in (ArgumentKind.K, ArgumentKind.TOLERANCE) and not (is_set or is_container)


def _is_unset(variables: Mapping[str, Any], group: tuple[str, ...]) -> bool:
    """Return whether the script failed to load `group`, as when its data file is missing."""
    return all(
        isinstance(value := variables.get(name, []), list | dict) and not value for name in group
    )


def _read_table(variables: Mapping[str, Any], group: tuple[str, ...]) -> Floats | None:
    """Return the variables `group` as a table of points, or None if they are not one."""
    values = [variables.get(name) for name in group]
    table = to_float_array(values[0] if len(values) == 1 else values)
    if table is None and isinstance(values[0], list):  # later columns may be labels
        table = to_float_array([row[:2] for row in values[0] if isinstance(row, list)])
    if table is None or table.ndim not in (1, 2) or not np.isfinite(table).all():
        return None
    table = table.T if len(values) > 1 else table.reshape(len(table), -1) if table.size else table
    # Class labels have too few values, and are already clustered.
    is_varied = len(np.unique(table)) > _MAX_CLASS_COUNT
    return table if table.ndim == 2 and is_varied and np.ptp(table, axis=0).all() else None


def _guess_domains(variables: Mapping[str, Any]) -> list[InputDomain]:
    """Return domains for a script whose data is missing. It may have set initial centroids."""
    tables = (
        table
        for table in map(to_float_array, variables.values())
        if table is not None and table.ndim == 2 and 1 < len(table) <= MAX_INFERRED_K
    )
    around_centroids = [
        InputDomain(table.shape[1], None, _POINT_COUNT, _get_bounds(table))
        for table in tables
        if table.size and np.isfinite(table).all() and np.ptp(table, axis=0).all()
    ]
    return [
        InputDomain(2, None, _POINT_COUNT, (0, 10)),
        *around_centroids[:1],
        InputDomain(4, None, 150, (0, 10)),
        InputDomain(2, None, _POINT_COUNT, (-3, 5)),
        InputDomain(2, None, _POINT_COUNT, (0, 100), is_integer=True),
        InputDomain(2, None, _POINT_COUNT, (0, 100)),
        InputDomain(1, None, _POINT_COUNT, (0, 10)),
        IMAGE_DOMAIN,
    ]


def _get_bounds(table: Floats) -> tuple[tuple[float, ...], tuple[float, ...]]:
    return tuple(table.min(axis=0).tolist()), tuple(table.max(axis=0).tolist())


def _has_integers(value: Any) -> bool:
    """Return whether `value` holds integers, from which a copied centroid would be truncated."""
    return to_float_array(value) is not None and np.asarray(value).dtype.kind == "i"


def _list_domains(table: Floats, is_integer: bool) -> list[InputDomain]:
    if len(table) < table.shape[1]:
        table = table.T
    # The script may have appended its labels as a column.
    parts = table, table[:, :2], table[:, :-1]
    domains = (
        InputDomain(part.shape[1], None, count, _get_bounds(part), is_integer)
        for part in parts
        for count in (_POINT_COUNT, len(table))
        if part.size and count <= _MAX_POINT_COUNT
    )
    return list(dict.fromkeys(domains))
