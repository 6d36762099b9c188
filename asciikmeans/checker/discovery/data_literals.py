"""Find the data that is written out in a program's code."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator

_MIN_NUMBER_COUNT = 8
_MAX_POINT_LENGTH = 4  # a longer innermost list is taken for a column, unless there are many


def find_data_literals(
    root: ast.AST, class_names: Collection[str]
) -> dict[ast.AST, tuple[float, float]]:
    """Return the bounds of each number's column, for the tables that are literals in `root`.

    The bounds are integers if all of the column is. A row may call one of `class_names`.
    """
    bounds: dict[ast.AST, tuple[float, float]] = {}
    pending = [root]
    while pending:
        table = pending.pop()
        is_collection = isinstance(table, ast.List | ast.Tuple | ast.Dict)
        cells = list(_iter_cells(table, 0, 0, class_names)) if is_collection else []
        if len(cells) < _MIN_NUMBER_COUNT or any(node is None for node, _ in cells):
            pending += ast.iter_child_nodes(table)
            continue
        nodes_by_column = defaultdict[int, list[ast.expr]](list)
        for node, column in cells:
            assert node
            nodes_by_column[column].append(node)
        for nodes in nodes_by_column.values():
            values = list(map(ast.literal_eval, nodes))
            convert = int if all(isinstance(value, int) for value in values) else float
            bounds |= dict.fromkeys(nodes, (convert(min(values)), convert(max(values))))
    return bounds


def _iter_cells(
    node: ast.AST, index: int, row_count: int, class_names: Collection[str]
) -> Iterator[tuple[ast.expr | None, int]]:
    """Yield each number in `node` with its column, and None for each part that is computed.

    `node` is item `index` of a collection, which is one of `row_count` rows.
    """
    match node:
        case ast.Constant(bool() | str()):
            return
        case ast.Constant(int() | float()) | ast.UnaryOp(ast.USub(), ast.Constant(int() | float())):
            yield node, index
            return
        case ast.List(items) | ast.Tuple(items) | ast.Dict(values=items):
            pass
        case ast.Call(args=items) if ast.unparse(node.func) in {*class_names, "np.array"}:
            pass
        case _:
            yield None, index
            return
    is_row = row_count and len(items) <= max(row_count, _MAX_POINT_LENGTH)
    for position, item in enumerate(items):
        is_number = isinstance(item, ast.Constant | ast.UnaryOp)
        column = index if is_number and not is_row else position
        yield from _iter_cells(item, column, max(row_count, len(items)), class_names)
