"""Tests of the import layers, and of the docs' consistency with the program."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import matplotlib
import pytest

from asciikmeans.cli.commands import command_group, play
from asciikmeans.engine.centers import CENTERS
from asciikmeans.engine.initialization import INITIALIZERS
from asciikmeans.engine.metrics.builtin import METRICS
from asciikmeans.engine.registry import ALGORITHMS
from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.runs.serialization import schema
from asciikmeans.runs.settings import OPTIONS
from asciikmeans.tui.keys import BINDING_GROUPS
from tests.support.drivers import PlayerDriver, get_cli_output, run_cli

ROOT = Path(__file__).parent.parent
LAYERS = [
    "engine",
    "datasets",
    "runs",
    "evaluation",
    "explanations",
    "figures",
    "views",
    "renderers",
    "exporters",
    "lessons",
    "checker",
    "tui",
    "api",
    "estimator",
    "cli",
]


def read_project_file(name):
    return (ROOT / name).read_text(encoding="utf-8")


def find_code_blocks(name, language):
    return re.findall(f"```{language}\n(.*?)```", read_project_file(name), re.DOTALL)


MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "asciikmeans").rglob("*.py")
}


def iter_ast_nodes(module):
    return ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8")))


def iter_imports(module):
    """Yield what `module` imports, lazily or not, and each module that it names in a string."""
    for node in iter_ast_nodes(module):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if re.fullmatch(r"asciikmeans(\.\w*)+", node.value) and node.value != module:
                yield node.value
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in MODULES else node.module


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_only_to_earlier_layers(layer):
    later_layers = tuple(f"asciikmeans.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :])
    for module in (name for name in MODULES if name.startswith(f"asciikmeans.{layer}")):
        banned = (
            later_layers
            if module.startswith("asciikmeans.tui.terminal")
            else (*later_layers, "textual")
        )
        assert not [name for name in iter_imports(module) if name.startswith(banned)], module


def test_imports_are_acyclic():
    order = TopologicalSorter(
        {module: set(iter_imports(module)) for module in MODULES}
    ).static_order()
    assert set(MODULES) <= set(order)


def test_modes_do_not_import_player():
    for module in MODULES:
        if module.startswith(("asciikmeans.tui.modes", "asciikmeans.tui.dialogs")):
            assert "asciikmeans.tui.player" not in iter_imports(module)


def test_every_class_has_docstring():
    classes = [
        node for module in MODULES for node in iter_ast_nodes(module) if type(node) is ast.ClassDef
    ]
    assert [node.name for node in classes if not ast.get_docstring(node)] == []


def test_readme_matches_textbook_code():
    source = read_project_file("asciikmeans/textbook.py")
    assert find_code_blocks("README.md", "python")[0] == source[source.index("def assign") :]


def test_help_lists_every_registry_entry():
    registries = {
        "algorithm": ALGORITHMS,
        "metric": METRICS,
        "center": CENTERS,
        "init": INITIALIZERS,
    }
    assert all(name in OPTIONS[option].help for option in registries for name in registries[option])


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
def test_print_imports_no_heavy_libraries():
    code = "import sys, asciikmeans.cli as c; c.main(['print', 'classic']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in loaded
    assert not {"textual", "rich", "PIL", "msgspec", "chardet"} & set(loaded)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
def test_importing_cli_does_not_import_numpy():
    code = "import sys, asciikmeans.cli; print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def test_every_command_and_option_is_documented():
    text = read_project_file("docs/commands.md")
    assert all(f"asciikmeans {name}" in text for name in command_group.commands)
    for command in (play, *command_group.commands.values()):
        assert all(
            f"`{parameter.opts[0]}" in text
            for parameter in command.params
            if parameter.opts[0].startswith("-")
        )


def test_every_key_is_documented():
    text = read_project_file("docs/keys.md")
    assert all(
        f"| `{binding.label}` |" in text for group in BINDING_GROUPS.values() for binding in group
    )


def test_every_saved_run_field_is_documented():
    text = read_project_file("docs/run-format.md")
    for record in [
        *schema.StrictStruct.__subclasses__(),
        schema.SETTINGS_RECORD,
        schema.STEP_RECORD,
    ]:
        assert all(f"`{field}`" in text for field in record.__struct_fields__), record


def test_readme_frame_and_test_command_are_current():
    screen_text = (
        PlayerDriver(display=DisplayOptions(color_depth=ColorDepth.NONE), seed=1)
        .press_keys("down down")
        .screen_text
    )
    assert find_code_blocks("README.md", "text")[0] == screen_text + "\n"
    (command,) = (
        line for line in read_project_file("README.md").splitlines() if line.endswith("/pytest")
    )
    assert command in read_project_file(".ci/run")


def test_python_examples_run(capsys):
    matplotlib.use("agg")  # On a desktop, pyplot would open a window.
    namespace = {}
    for code in find_code_blocks("docs/python.md", "python"):
        exec(code, namespace)
    assert "assign" in capsys.readouterr().out


def test_saved_run_example_is_current():
    get_cli_output('export 1,2,9 --start "1;9" --seed 1 -o run.json')
    (example,) = find_code_blocks("docs/run-format.md", "json")
    assert Path("run.json").read_text().strip() == example.strip()


def test_command_reference_examples_run():
    lines = "".join(find_code_blocks("docs/commands.md", "sh")).splitlines()
    assert len(lines) > 5
    for line in lines:
        assert run_cli(line.removeprefix("asciikmeans ")).exit_code == 0, line


def test_lecture_guide_example_is_valid_lesson():
    rows = (f"{20 + n * 7 % 50},{15 + n * n % 97}" for n in range(40))
    Path("customers.csv").write_text("\n".join(["age,income", *rows]))
    Path("week7.toml").write_text(find_code_blocks("docs/lectures.md", "toml")[0])
    assert "40 customers" in get_cli_output("lesson week7.toml")


def test_no_import_has_computed_name():
    """The layer test cannot detect an import whose module name is computed."""
    for module, path in MODULES.items():
        if module == "asciikmeans.checker.execution.child_main":
            continue  # it preloads only the third-party modules of `list_slow_libraries`
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(
                ("import_module", "__import__")
            ):
                assert isinstance(node.args[0], ast.Constant), module


def test_views_and_renderers_meet_only_in_figures():
    for module in MODULES:
        if module.startswith("asciikmeans.renderers"):
            assert not [
                name for name in iter_imports(module) if name.startswith("asciikmeans.views")
            ]
