"""Static facts about a submission: what depends on what, and where its loops are."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from asciikmeans.checker.discovery.source_parser import Statement, get_defined_name

_DISTANCE_PATTERN = re.compile(r"\*\* ?2|norm\(|dist|sqrt|pow\(|square|argmin|hypot|abs\(")
_PANDAS_PATTERN = re.compile(
    r"pandas|\.i?loc\[|\.(iterrows|itertuples|to_numpy|columns|describe|sample\(n|values\b(?!\())"
)
_EUCLIDEAN_PATTERN = re.compile(r"(?im)^def (\w*euc[a-z]*_?(?:dist[a-z]*)?)\([^,()]+, [^,()]+\)")
_OUTPUT_CALL_PATTERN = re.compile(r"print\(|(plt|sns)\.")
_MEAN_PATTERN = re.compile(r"mean[(,]|average\(|divide\(| / | /= | // ")


class CodeTraits(NamedTuple):
    """What a function's code, and the code that it calls, suggests about its arguments."""

    uses_numpy: bool = False
    uses_pandas: bool = False
    uses_matrices: bool = False
    reads_files: bool = False
    uses_images: bool = False
    skips_first_column: bool = False
    skips_last_column: bool = False
    unpacks_pairs: bool = False  # as in `for point, label in data`
    indexes_by_column: bool = False  # as in `points[0, :]`
    has_unbounded_loop: bool = True  # `while` or `itertools.count`
    distance_function_name: str = ""  # of the submission's own Euclidean distance
    column_names: tuple[str, ...] = ()
    point_class: tuple[str, int] | None = None  # its name and its constructor's parameter count


class CodeIndex:
    """The top-level statements of a submission, indexed by the names that they define."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        # The last definition counts, as in a notebook.
        self.definitions = {
            name: item for item in statements if (name := get_defined_name(item.node))
        }
        self.stored_names = frozenset().union(*(item.stored_names for item in statements))
        imports = (
            item for item in statements if isinstance(item.node, ast.Import | ast.ImportFrom)
        )
        imported_names = frozenset().union(*(item.stored_names for item in imports))
        self.variable_names = self.stored_names - imported_names - self.definitions.keys()
        self.stored_variable_names = frozenset().union(
            *(item.stored_names for item in statements if not get_defined_name(item.node))
        )
        self.select_for_definitions = cache(self._select_for_definitions)
        self.select_for_script = cache(self._select_for_script)
        self.find_used_names = cache(self._find_used_names)
        self._unparse = cache(ast.unparse)
        self._methods = [
            member
            for node, *_ in self.definitions.values()
            if isinstance(node, ast.ClassDef)
            for member in node.body
            if isinstance(member, ast.FunctionDef)
        ]

    @cached_property
    def text(self) -> str:
        """The normalized code of all statements."""
        return "\n".join(self._unparse(item.node) for item in self.statements)

    def _find_used_names(self, node: ast.AST) -> list[str]:
        """Return the names that `node` and the definitions that it uses mention, nearest first."""
        local_names = {  # a local `dist` is not the function `dist`
            inner.id
            for inner in ast.walk(node)
            if isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store)
        } & (self.definitions.keys() - self.stored_variable_names)
        names = dict.fromkeys(name for name in _list_names(node) if name not in local_names)
        pending = list(names)
        while pending:
            if statement := self.definitions.get(pending.pop(0)):
                new_names = sorted(statement.read_names - names.keys())
                names |= dict.fromkeys(new_names)
                pending += new_names
        return list(names)

    def get_reachable_text(self, node: ast.AST, owner: ast.ClassDef | None = None) -> str:
        """Return the code of `node` and of what it calls. `owner` is the class of a method."""
        # A function may call the methods of a class for centroids or clusters.
        members = (
            [item for item in owner.body if isinstance(item, ast.FunctionDef)] if owner else []
        )
        own_names = {item.name for item in members}
        members += [item for item in self._methods if item.name not in own_names]
        texts, pending = dict[ast.AST, str](), [node]
        while pending:
            if (current := pending.pop(0)) not in texts:
                text = texts[current] = self._unparse(current)
                pending += [item for item in members if f".{item.name}" in text]
                used = filter(None, map(self.definitions.get, self.find_used_names(current)))
                pending += [item.node for item in used if item.node is not owner]
        return "\n".join(texts.values())

    def has_clustering_loop(self, node: ast.AST, owner: ast.ClassDef | None = None) -> bool:
        """Return whether a loop or a recursion in `node` computes both distances and means."""
        return any(self.iter_clustering_loops(node, owner))

    def iter_clustering_loops(
        self, node: ast.AST, owner: ast.ClassDef | None = None
    ) -> Iterator[ast.AST]:
        for inner in ast.walk(node):
            is_recursive = (
                isinstance(inner, ast.FunctionDef)
                and self._unparse(inner).count(f"{inner.name}(") > 1
            )
            if is_recursive or isinstance(inner, ast.For | ast.While):
                inner_owner = node if isinstance(node, ast.ClassDef) else owner
                text = self.get_reachable_text(inner, inner_owner)
                if _DISTANCE_PATTERN.search(text) and _MEAN_PATTERN.search(text):
                    yield inner

    def find_traits(self, text: str) -> CodeTraits:
        """Return the traits of `text`, which is from `get_reachable_text`."""
        module_text = self.text
        stored_keys = set(re.findall(r"\['([^']+)'\] = ", text))
        subscripts = re.findall(r"\w\[\[?('[^]]+)\]", text)
        keys = (key for subscript in subscripts for key in re.findall(r"'([^']+)'", subscript))
        return CodeTraits(
            uses_numpy="numpy" in module_text or "pandas" in module_text,
            uses_pandas=bool(_PANDAS_PATTERN.search(module_text)),
            uses_matrices=bool(re.search(r"\b(mat|matrix|asmatrix)\(", module_text)),
            reads_files=bool(
                re.search(r"(open|read_(csv|table)|loadtxt|genfromtxt|imread)\(", text)
            ),
            uses_images=bool(re.search(r"(?i)img|image|pixel|ndim (> 2|== 3)", module_text)),
            skips_first_column=bool(re.search(r"[\[ ]1:\]", text)),
            skips_last_column=bool(re.search(r":-1\]|[\])] - 1\b|[\[ ]0?:[24]\]", text)),
            unpacks_pairs=bool(re.search(r"for \w+, \w+ in [\w.]+:", text)),
            indexes_by_column=bool(re.search(r"\[:, \w+\]|\[[01]\]\[\w+\]", text)),
            has_unbounded_loop=bool(re.search(r"while |\bcount\(\d*\)", text)),
            distance_function_name=next(iter(_EUCLIDEAN_PATTERN.findall(module_text)), ""),
            column_names=tuple(
                dict.fromkeys(
                    key for key in keys if key not in stored_keys and not re.search("[{%]|_$", key)
                )
            ),
            point_class=self._point_class,
        )

    @cached_property
    def _point_class(self) -> tuple[str, int] | None:
        for name, (node, *_) in self.definitions.items():
            if isinstance(node, ast.ClassDef) and re.search(
                r"(?i)po[i]?nt|punt|dot|sample|vec|item|instance", name
            ):
                parameters = re.search(r"def __init__\(self, ([^)]*)\)", self._unparse(node))
                required = (
                    [part for part in parameters[1].split(",") if "=" not in part]
                    if parameters
                    else []
                )
                return name, 1 if len(required) == 1 else 2
        return None

    def _select_for_definitions(
        self, names: tuple[str, ...], provided_names: frozenset[str]
    ) -> tuple[int, ...]:
        """Return the statements that the definitions `names` need. Others may import slowly.

        `provided_names` are globals that the checker sets.
        """
        names_by_index = {
            index: stored_names - provided_names
            for index, (node, _, stored_names, _) in enumerate(self.statements)
            if not isinstance(node, ast.For | ast.While)
            # A later `kmeans = KMeans(3)` must not shadow the submission's function.
            and (get_defined_name(node) or stored_names.isdisjoint(self.definitions))
        }
        return self._find_dependencies(names, names_by_index)

    def _select_for_script(
        self, loop_indices: tuple[int, ...], provided_names: frozenset[str] = frozenset()
    ) -> tuple[int, ...]:
        """Return the clustering statements, `loop_indices`, and the statements that they need."""
        names_by_index = {
            index: {"*"}
            if index in loop_indices or self._has_side_effects(index)
            else item.stored_names - provided_names
            for index, item in enumerate(self.statements[: max(loop_indices) + 1])
        }
        return self._find_dependencies((), names_by_index)

    def _find_dependencies(
        self, names: Collection[str], names_by_index: Mapping[int, Collection[str]]
    ) -> tuple[int, ...]:
        """Return the statements that store "*", one of `names`, or a name that those read."""
        indices_by_name = defaultdict[str, list[int]](list)
        for index, stored_names in names_by_index.items():
            for name in stored_names:
                indices_by_name[name].append(index)
        pending_names, indices = ["*", *names], set[int]()
        while pending_names:
            for index in indices_by_name.pop(pending_names.pop(), []):
                indices.add(index)
                pending_names += self.statements[index].read_names
        return tuple(sorted(indices))

    def _has_side_effects(self, index: int) -> bool:
        """Return whether a statement may do more than bind its names, print or draw."""
        node, _, _, read_names = self.statements[index]
        if get_defined_name(node) or isinstance(node, ast.Import | ast.ImportFrom):
            return False
        is_binding = isinstance(node, ast.Assign) and not any(
            isinstance(inner, ast.Subscript | ast.Attribute)
            for target in node.targets
            for inner in ast.walk(target)
        )
        is_output = _OUTPUT_CALL_PATTERN.match(self._unparse(node))
        return not (is_binding or is_output) or bool(read_names & self.definitions.keys())


def find_compared_constants(name: str, text: str) -> tuple[str | int, ...]:
    """Return the constants that `text` compares with the variable `name`, or with its attribute.

    A single integer is more likely a special case than one of several options. A flag has False.
    """
    names = "|".join([name, *re.findall(rf"(self\.\w+) = {name}$", text, re.MULTILINE)])
    comparisons = re.findall(
        rf"\b(?:{names})(?:\.\w+\(\))? (?:[=!]=|(?:not )?in) [\[({{]?('.*)", text
    )
    for collection in re.findall(rf"\b(?:{names}) (?:not )?in (\w+):", text):
        comparisons += re.findall(rf"(?m)\b{collection} = [\[({{]('.*)", text)
    strings = dict.fromkeys(re.findall(r"'([^']*)'", " ".join(comparisons)))
    integers = dict.fromkeys(map(int, re.findall(rf"\b(?:{names}) == (\d+):", text)))
    is_flag = re.search(rf"\bif (?:not )?(?:{names}):", text)
    return (*strings, *(integers if len(integers) > 1 else ())) or (False,) * bool(is_flag)


def _list_names(node: ast.AST) -> list[str]:
    """Return the global names that `node` may read."""
    names = [inner for inner in ast.walk(node) if isinstance(inner, ast.Name)]
    local_names: Collection[str] = ()
    if isinstance(node, ast.FunctionDef):
        global_names = {
            name
            for inner in ast.walk(node)
            if isinstance(inner, ast.Global)
            for name in inner.names
        }
        local_names = {inner.arg for inner in ast.walk(node) if isinstance(inner, ast.arg)} | (
            {inner.id for inner in names if isinstance(inner.ctx, ast.Store)} - global_names
        )
    return [inner.id for inner in names if inner.id not in local_names]
