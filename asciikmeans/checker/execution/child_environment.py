"""Make the child process headless, non-interactive and deterministic."""

import builtins
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from itertools import count
from types import ModuleType
from typing import Any

import numpy as np

from asciikmeans.checker.execution.protocol import MEMORY_LIMIT_BYTES
from asciikmeans.checker.execution.removed_apis import restore_removed_apis

_STUBBED_PACKAGES = {
    "matplotlib",
    "mpl_toolkits",
    "seaborn",
    "plotly",
    "IPython",
    "ipywidgets",
    "tqdm",
    "tkinter",
    "turtle",
    "pandas.plotting._matplotlib",
}
_seed_python, _seed_numpy = random.seed, np.random.seed
_entropy_source = random.Random()
_draw_python_integer, _pending_boundary_draws = random.randint, list[bool]()
_BOUNDARY_SEED = 1
# Each reading advances the clock, so code that waits for it runs the same on every machine.
_CLOCK_NAMES = "time", "monotonic", "perf_counter", "process_time"
_CLOCK_START, _CLOCK_TICK = 2e9, 0.001


class StubModule(ModuleType):
    """A replacement for a plotting library, on which every operation is a no-op."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return {"tqdm": _stub_tqdm, "trange": _stub_trange}.get(name, self)

    def __call__(self, *_: object, **__: object) -> StubModule:
        return self

    def __getitem__(self, _: object) -> StubModule:
        return self

    def __setitem__(self, _: object, __: object) -> None:
        pass

    def __iter__(self) -> Iterator[StubModule]:
        return iter((self, self))  # figure, axes = plt.subplots()

    def __enter__(self) -> StubModule:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def __mro_entries__(self, _: object) -> tuple[type, ...]:
        return ()


def _stub_tqdm(items: object = None, *_: object, **__: object) -> object:
    return StubModule("") if items is None else items


def _stub_trange(*range_arguments: int, **_: object) -> range:
    return range(*range_arguments)


class _StubImporter(MetaPathFinder, Loader):
    """An import hook that stubs `_STUBBED_PACKAGES`, whether installed or not."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        is_stubbed = not _STUBBED_PACKAGES.isdisjoint((name, name.partition(".")[0]))
        return ModuleSpec(name, self, is_package=True) if is_stubbed else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StubModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def discard_standard_streams() -> None:
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null_descriptor, descriptor)


def patch_library_loader(pause_monitor: Callable[[], AbstractContextManager[None]]) -> None:
    """Load installed libraries unmonitored, and cache their bytecode, which uv does not."""
    execute_module = SourceFileLoader.exec_module

    def execute_library(loader: SourceFileLoader, module: ModuleType) -> None:
        if not sys.dont_write_bytecode or "-packages" not in loader.path:
            return execute_module(loader, module)
        sys.dont_write_bytecode = False
        try:
            with pause_monitor():
                return execute_module(loader, module)
        finally:
            sys.dont_write_bytecode = True

    setattr(SourceFileLoader, "exec_module", execute_library)  # noqa: B010


def prepare_child_environment() -> None:
    """Stub plotting and blocking calls, and limit memory."""
    sys.meta_path.insert(0, _StubImporter())
    vars(time)["sleep"] = lambda _: None
    vars(time).update(dict.fromkeys(_CLOCK_NAMES, partial(next, count(_CLOCK_START, _CLOCK_TICK))))
    vars(builtins).update(dict.fromkeys(("display", "breakpoint", "get_ipython"), StubModule("")))
    restore_removed_apis()
    vars(np.random.bit_generator)["randbits"] = _entropy_source.getrandbits
    vars(random)["randint"] = _draw_integer
    vars(random)["seed"] = partial(_seed_unless_from_clock, _seed_python)
    vars(np.random)["seed"] = partial(_seed_unless_from_clock, _seed_numpy)
    if sys.platform == "linux":  # A MemoryError has a line number, unlike the parent's watchdog.
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))


def seed_random_generators(seed: int) -> None:
    """Seed `random` and NumPy with `seed`, so that check results are reproducible."""
    _seed_python(seed)
    _seed_numpy(seed)
    _entropy_source.seed(seed)
    _pending_boundary_draws[:] = [True] * (seed == _BOUNDARY_SEED)


def _draw_integer(a: int, b: int) -> int:
    """Replace `random.randint`. One run draws `b` first, which is often an index past the end."""
    value = _draw_python_integer(a, b)
    return b if _pending_boundary_draws and _pending_boundary_draws.pop() else value


def _seed_unless_from_clock(set_seed: Callable[[Any], None], *args: Any, **kwargs: Any) -> None:
    seed = next(iter([*args, *kwargs.values()]), None)
    if isinstance(seed, int | np.integer) and seed < 10**9:
        set_seed(int(seed))


def register_package(name: str, directory: str) -> None:
    """Make the modules in `directory` importable as those of the package `name`."""
    package = sys.modules[name] = ModuleType(name)
    package.__path__ = [directory]
