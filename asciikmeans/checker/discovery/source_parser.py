"""Parse a script or notebook into compiled top-level statements."""

import __future__

import ast
import dis
import re
import warnings
from collections.abc import Iterator
from copy import deepcopy
from importlib.util import decode_source
from pathlib import Path
from types import CodeType
from typing import NamedTuple, TypeGuard

import msgspec
lazy from IPython.core.inputtransformer2 import TransformerManager

from asciikmeans.checker.execution.protocol import PLOTTING_NAME_PATTERN
from asciikmeans.datasets.readers.byte_input import read_input_bytes
from asciikmeans.errors import InputError
from asciikmeans.text import sanitize_text

MAX_SOURCE_LENGTH = 1_000_000  # characters
_ANIMATION_FRAME_COUNT = 30
PYTHON_2_ADVICE = "This is Python 2, which cannot be checked. Convert it to Python 3."
# The body of these cell magics is Python, and that of `%time` is a statement.
_PYTHON_MAGIC_PATTERN = re.compile(
    r"\A(\s*)%%(?:time|timeit|capture|prun|writefile)\b.*|^([ \t]*)%time +", re.MULTILINE
)
_PYTHON_2_PATTERN = re.compile(
    r"^\s*(print|exec) +[^\s(=]|^\s*raise \w+ *,|[^<]<>|\bur['\"]|lambda *\(\w+, *\w+\) *:",
    re.MULTILINE,
)


class CodeError(InputError):
    """The submission cannot be checked."""


class CodeSyntaxError(CodeError):
    """The submission is not valid Python of any version."""


class Statement(NamedTuple):
    """A top-level statement's AST node and compiled code, and the globals that it uses."""

    node: ast.stmt
    code: CodeType
    stored_names: frozenset[str]  # "*" for a wildcard import
    read_names: frozenset[str]  # including those that its functions read


class ParsedSource(NamedTuple):
    """The parsed content of a file. A part is an entire script or one notebook cell."""

    statements: list[Statement]
    text_by_part: dict[str, str]  # Keyed by part name.
    syntax_errors: dict[str, CodeError]  # Keyed by part name.


class _NotebookCell(msgspec.Struct):
    """The JSON schema of a notebook cell."""

    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    """The JSON schema of an .ipynb file."""

    cells: list[_NotebookCell]


def read_source(path: Path) -> ParsedSource:
    name = sanitize_text(path.name)
    content = read_input_bytes(str(path.absolute()))
    texts = (
        _decode_notebook_cells(content, name)
        if path.suffix.lower() == ".ipynb"
        else _decode_script(content, name)
    )
    if sum(map(len, texts.values())) > MAX_SOURCE_LENGTH:
        raise CodeError(f"{name} exceeds the limit of {MAX_SOURCE_LENGTH:,} characters of code.")
    source = ParsedSource([], texts, {})
    for part, text in texts.items():
        try:
            source.statements.extend(_compile_statements(text, part))
        except SyntaxError as error:
            location = f"{part}, line {error.lineno}" if error.lineno else part
            line = f"\n    {sanitize_text(error.text)}" if error.text else ""
            message = f"{location}: {type(error).__name__}: {error.msg}{line}"
            source.syntax_errors[part] = CodeSyntaxError(message)
            if _PYTHON_2_PATTERN.search(text) or isinstance(error, TabError):
                source.syntax_errors[part] = CodeError(f"{message}\n{PYTHON_2_ADVICE}")
        except ValueError, RecursionError, MemoryError:
            source.syntax_errors[part] = CodeError(f"{part} is not Python code.")
    return source


def _decode_script(content: bytes, filename: str) -> dict[str, str]:
    try:
        return {filename: decode_source(content)}
    except SyntaxError, UnicodeError, LookupError:
        raise CodeError(f"{filename} is not UTF-8 text. Save it as UTF-8.") from None


def _decode_notebook_cells(content: bytes, filename: str) -> dict[str, str]:
    try:
        cells = msgspec.json.decode(content.decode("utf-8-sig"), type=_Notebook).cells
    except (ValueError, RecursionError) as error:
        raise CodeError(f"{filename} is not a valid notebook: {error}. Save it again.") from None
    return {
        f"{filename}, cell {number}": "".join(cell.source)
        for number, cell in enumerate(cells, 1)
        if cell.cell_type == "code"
    }


def _compile_statements(text: str, part_name: str) -> list[Statement]:
    with warnings.catch_warnings(action="ignore"):
        nodes = list(_inline_main(_AnimationUnroller().visit(_parse_cell(text, part_name)).body))
    return [compile_statement(node, part_name) for node in nodes]


def compile_statement(node: ast.stmt, part_name: str) -> Statement:
    # Annotations are not evaluated, so that they need no imports.
    flags = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    module = ast.Module([_guard_plotting_functions(node)], [])
    with warnings.catch_warnings(action="ignore"):
        code = compile(module, part_name, "exec", flags, dont_inherit=True)
    is_wildcard = isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
    stored_names = (
        {"*"} if is_wildcard else _find_opcode_names(code, ("STORE_NAME", "STORE_GLOBAL"))
    )
    return Statement(node, code, frozenset(stored_names), frozenset(find_global_reads(code)))


def _guard_plotting_functions(node: ast.stmt) -> ast.stmt:
    """Return `node`, or a copy in which a function that only draws cannot raise an exception.

    Such a function often assumes two columns, or has too few colors.
    """
    if not any(map(_is_plotting_function, ast.walk(node))):
        return node
    node = deepcopy(node)
    for function in filter(_is_plotting_function, ast.walk(node)):
        catch_exceptions(function, ast.Pass())
    return ast.fix_missing_locations(node)


def catch_exceptions(function: ast.FunctionDef, fallback: ast.stmt) -> None:
    """Change `function` to run the statement `fallback` if its body raises an exception."""
    handler = ast.ExceptHandler(ast.Name("Exception"), body=[fallback])
    function.body = [ast.copy_location(ast.Try(function.body, [handler]), function)]


def _is_plotting_function(node: ast.AST) -> TypeGuard[ast.FunctionDef]:
    if not isinstance(node, ast.FunctionDef):
        return False
    items = list(ast.walk(node))
    if any(
        isinstance(item, ast.While) or (isinstance(item, ast.Return) and item.value)
        for item in items
    ):
        return False
    has_loop = any(isinstance(item, ast.For) for item in items)
    uses_pyplot = any(isinstance(item, ast.Name) and item.id == "plt" for item in items)
    is_method = any(item.arg == "self" for item in node.args.args) and node.name != "__init__"
    return bool(PLOTTING_NAME_PATTERN.search(node.name)) or (
        uses_pyplot and is_method and not has_loop
    )


def _parse_cell(text: str, part_name: str) -> ast.Module:
    """Parse `text` as Python, or else as IPython would, keeping its line numbers."""
    try:
        return ast.parse(text, part_name)
    except SyntaxError as error:
        python_error = error
    text = _PYTHON_MAGIC_PATTERN.sub(r"\1\2", text)
    blank_line_count = text[: len(text) - len(text.lstrip())].count("\n")
    try:
        return ast.parse(
            "\n" * blank_line_count + TransformerManager().transform_cell(text), part_name
        )
    except SyntaxError:
        if re.search(r"(?m)^\s*[%!]", text):
            raise
        raise python_error from None


class _AnimationUnroller(ast.NodeTransformer):
    """A transformer that replaces a `FuncAnimation`, which never runs here, with a loop."""

    def visit_Assign(self, node: ast.Assign | ast.Expr) -> ast.AST | list[ast.stmt]:
        call = node.value
        if not (isinstance(call, ast.Call) and ast.unparse(call.func).endswith("FuncAnimation")):
            return node
        if any(isinstance(item, ast.Starred) for item in call.args):
            return node
        options = dict(zip(("fig", "func"), map(ast.unparse, call.args), strict=False))
        options |= {str(item.arg): ast.unparse(item.value) for item in call.keywords}
        loop = ast.parse(
            f"({options.get('init_func', 'int')})()\n"
            f"for _frame in range({_ANIMATION_FRAME_COUNT}):\n"
            f"    ({options.get('func')})(_frame, *{options.get('fargs', ())})"
        )
        for inner in ast.walk(loop):
            ast.copy_location(inner, node)
        return [node, *loop.body]

    visit_Expr = visit_Assign  # noqa: N815


def _inline_main(nodes: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield `nodes`, with the body of a `__main__` guard or of a called `main()` in its place.

    Its variables can then be read and replaced like those of any script.
    """
    mains = {
        node.name: [item for item in node.body if not isinstance(item, ast.Global | ast.Return)]
        for node in nodes
        if isinstance(node, ast.FunctionDef)
        and not (node.args.args or node.decorator_list)
        and not any(
            isinstance(inner, ast.Return | ast.Yield | ast.Nonlocal) and inner is not node.body[-1]
            for inner in ast.walk(node)
        )
    }
    for node in nodes:
        statements = [node]
        if isinstance(node, ast.If) and "__name__" in (test := ast.unparse(node.test)):
            statements = node.orelse if "!=" in test else node.body
        for statement in statements:
            is_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
            yield from mains.get(ast.unparse(statement).removesuffix("()") * is_call, [statement])


def get_defined_name(node: ast.stmt) -> str | None:
    """Return the name of the function or class that `node` defines, or None."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return node.name
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
        return ast.unparse(node.targets[0])
    return None


def find_global_reads(code: CodeType) -> set[str]:
    """Return the global names that `code` reads, including in nested functions."""
    nested_reads = (
        find_global_reads(constant) for constant in code.co_consts if isinstance(constant, CodeType)
    )
    return _find_opcode_names(code, ("LOAD_NAME", "LOAD_GLOBAL")).union(*nested_reads)


def _find_opcode_names(code: CodeType, opnames: tuple[str, ...]) -> set[str]:
    return {
        instruction.argval
        for instruction in dis.get_instructions(code)
        if instruction.opname in opnames
    }
