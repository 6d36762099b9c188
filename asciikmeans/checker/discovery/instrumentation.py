"""Rewrite a program so that the checker can supply its data and observe its clustering loops."""

import ast
import marshal
import re
from copy import deepcopy
from typing import NamedTuple

from asciikmeans.checker.discovery.code_index import CodeIndex, find_compared_constants
from asciikmeans.checker.discovery.data_literals import find_data_literals
from asciikmeans.checker.discovery.questions import classify_prompt, classify_statement
from asciikmeans.checker.discovery.source_parser import catch_exceptions, compile_statement
from asciikmeans.checker.execution.protocol import (
    OBSERVER_NAME,
    SUPPLIER_NAME,
    CompiledStatement,
    Question,
)

# The key is a method of `DataSupplier`, which replaces the functions that match.
_PATTERN_BY_SUPPLIER_METHOD = {
    "open_file": r"((io|codecs)\.)?open",
    "read_table": r"(\w+\.)*(read_csv|read_table|loadtxt|genfromtxt)",
    "read_workbook": r"(\w+\.)*read_excel",
    "read_array": r"(np|numpy)\.load",
    "read_json": r"json\.load",
    "read_matlab_file": r"(\w+\.)*loadmat",
    "read_pixels": r"(\w+\.)*imread",
    "read_image": r"(\w+\.)*Image\.open",
    "generate_blobs": r"(\w+\.)*make_blobs",
    "load_flowers": r"(\w+\.)*load_iris",
    "check_file": r"(os\.)?path\.(isfile|exists)",
    "parse_options": r"\w+\.parse_args",
}
# These receive the original function. The others work even if its library is not installed.
_WRAPPING_METHODS = "open_file", "read_table", "read_centroids", "check_file", "parse_options"
_CENTROID_NAME_PATTERN = re.compile(r"(?i)(?<![a-z])cent(roid|er|re)(?!e?d)")
_LOADER_NAME_PATTERN = re.compile(r"(?i)^(load|read|generate|synthesize)|(?<!meta)data(set)?$")
_REPORT_NAME_PATTERN = re.compile(
    r"(?i)plot|draw|visual|purity|entropy|accura|confusion|silhouette|save|write|video|gif"
)
_LOOP_TEMPLATE = f"""
try:
    {OBSERVER_NAME}.begin_iteration({{0}})
finally:
    {OBSERVER_NAME}.end_loop({{0}})
"""


class InstrumentedProgram(NamedTuple):
    """The rewritten statements of a program, and its loops and command-line arguments."""

    statements: dict[int, CompiledStatement]  # by their original indices
    loops: list[ast.stmt]  # indexed by the number that the observer receives
    argument_questions: tuple[Question, ...]


def instrument_program(code: CodeIndex, loop_indices: tuple[int, ...]) -> InstrumentedProgram:
    """Return the statements of `code` that its clustering statements, `loop_indices`, need."""
    instrumenter = _Instrumenter(code)
    rewritten = {
        index: compile_statement(
            instrumenter.rewrite_statement(code.statements[index].node),
            code.statements[index].code.co_filename,
        )
        for index in code.select_for_script(loop_indices)
    }
    # Supplied datasets make some imports unnecessary.
    read_names = frozenset("*").union(*(item.read_names for item in rewritten.values()))
    statements = {
        index: CompiledStatement(marshal.dumps(item.code), item.stored_names, item.read_names)
        for index, item in rewritten.items()
        if item.stored_names & read_names or not isinstance(item.node, ast.Import | ast.ImportFrom)
    }
    questions = instrumenter.question_by_argument_index
    arguments = (
        questions.get(index, Question.UNKNOWN) for index in range(1, max([1, *questions]) + 1)
    )
    return InstrumentedProgram(statements, instrumenter.loops, tuple(arguments))


class _Instrumenter(ast.NodeTransformer):
    """A transformer that inserts calls of `DataSupplier` and `LoopObserver`."""

    def __init__(self, code: CodeIndex) -> None:
        self._code = code
        self.loops: list[ast.stmt] = []
        self.question_by_argument_index: dict[int, Question] = {}
        self._offset_by_argument_list = {"argv": 0, "sys.argv": 0} | {
            name: int(bool(is_sliced))
            for name, is_sliced in re.findall(r"(?m)(\w+) = sys\.argv(\[1:\])?$", code.text)
        }
        self._ancestors: list[ast.AST] = []
        self._clustering_loops: set[ast.AST] = set()
        self._bounds_by_number: dict[ast.AST, tuple[float, float]] = {}

    def rewrite_statement(self, node: ast.stmt) -> ast.stmt:
        node = deepcopy(node)
        self._clustering_loops = set(self._code.iter_clustering_loops(node))
        self._bounds_by_number = find_data_literals(node, self._code.definitions.keys())
        rewritten: ast.stmt = ast.fix_missing_locations(self.visit(node))
        return rewritten

    def generic_visit(self, node: ast.AST) -> ast.AST:
        self._ancestors.append(node)
        super().generic_visit(node)
        self._ancestors.pop()
        if node not in self._clustering_loops:
            return node
        assert isinstance(node, ast.For | ast.While | ast.FunctionDef)
        wrapper = ast.parse(_LOOP_TEMPLATE.format(len(self.loops))).body[0]
        assert isinstance(wrapper, ast.Try)
        for inner in ast.walk(wrapper):
            ast.copy_location(inner, node)
        self.loops.append(node)
        if isinstance(node, ast.FunctionDef):  # each recursive call is an iteration
            wrapper.body += node.body
            node.body = [wrapper]
            return node
        node.body, wrapper.body = [*wrapper.body, *node.body], [node]
        return wrapper

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = ast.unparse(node.func)
        if name.startswith("self.") or name in self._code.definitions:
            return self.generic_visit(node)
        if name == "input":
            question, options = classify_prompt(node, self._ancestors), self._find_options()
            if options and (isinstance(options[0], str) or not (question or options[0] is False)):
                return _call_supplier("choose_option", ast.Constant(str(options[0])))
            if question:
                return _call_supplier("answer_question", ast.Constant(question.value))
        self.generic_visit(node)
        if re.fullmatch(r"(.*\.)?(seed|default_rng|RandomState|Random)", name) and node.args:
            node.args = [_call_supplier("get_seed")]
        for keyword in node.keywords:
            if keyword.arg == "random_state":
                keyword.value = _call_supplier("get_seed")
        for method, pattern in _PATTERN_BY_SUPPLIER_METHOD.items():
            if re.fullmatch(pattern, name):
                if method == "read_table" and node.args and self._reads_centroids(node.args[0]):
                    method = "read_centroids"
                original = [node.func] * (method in _WRAPPING_METHODS)
                call = _call_supplier(method, *original, *node.args)
                call.keywords = node.keywords
                return call
        is_outermost_call = getattr(self._get_statement(), "value", None) is node
        if is_outermost_call and _LOADER_NAME_PATTERN.search(name.rpartition(".")[2]):
            return self._wrap_loader(node)
        return node

    def _wrap_loader(self, call: ast.Call) -> ast.Call:
        """Return `call`, whose function may be from a module that was not handed in."""
        statement = self._get_statement()
        target = statement.targets[0] if isinstance(statement, ast.Assign) else None
        target_count = len(target.elts) if isinstance(target, ast.Tuple) else 1
        uses_arrays = bool(re.search(r"\.shape\b|\[[^]\n]*:, |axis=", self._code.text))
        return _call_supplier(
            "replace_stub", call, ast.Constant(target_count), ast.Constant(uses_arrays)
        )

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """Ignore errors in a function that reports, since random points have no true classes."""
        is_report = _REPORT_NAME_PATTERN.search(node.name) and not any(
            isinstance(item, ast.While) or item in self._clustering_loops for item in ast.walk(node)
        )
        self.generic_visit(node)
        if is_report:
            catch_exceptions(node, ast.Return(ast.Constant(0)))
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        match = re.fullmatch(r"([\w.]+)\[(\d)\]", ast.unparse(node))
        if match and match[1] in self._offset_by_argument_list:
            index = int(match[2]) + self._offset_by_argument_list[match[1]]
            question = classify_statement(ast.unparse(self._get_statement()))
            self.question_by_argument_index.setdefault(index, question or Question.UNKNOWN)
        return self.generic_visit(node)

    def visit_Constant(self, node: ast.Constant | ast.UnaryOp) -> ast.AST:
        if not (bounds := self._bounds_by_number.get(node)):
            return self.generic_visit(node)
        return _call_supplier("draw_number", *map(ast.Constant, bounds))

    visit_UnaryOp = visit_Constant  # noqa: N815

    def _reads_centroids(self, path: ast.expr) -> bool:
        target = ast.unparse(self._get_statement()).partition("(")[0]
        return bool(_CENTROID_NAME_PATTERN.search(f"{target} {ast.unparse(path)}"))

    def _get_statement(self) -> ast.AST:
        return next(item for item in reversed(self._ancestors) if isinstance(item, ast.stmt))

    def _find_options(self) -> list[str | int]:
        """Return the constants that the variable of the current statement is compared with."""
        target = re.match(r"(\w+) = ", ast.unparse(self._get_statement()))
        return list(find_compared_constants(target[1], self._code.text)) if target else []


def _call_supplier(method: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(SUPPLIER_NAME), method), list(arguments))
