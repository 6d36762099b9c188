"""Shared fixtures, pytest options and the Hypothesis profile."""

import math

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def isolated_home(tmp_path, monkeypatch):
    """Use `tmp_path` as the home and working directory, and unset the colour variables."""
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("XDG_DATA_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "share"))
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def disable_progress_log(monkeypatch):
    """Keep standard error the same on a slow machine."""
    monkeypatch.setattr("asciikmeans.cli.console.LOG_DELAY_SECONDS", math.inf)


def pytest_addoption(parser):
    parser.addoption("--renew-snapshots", action="store_true", help="Accept the screens as drawn.")


@pytest.fixture
def snapshot(request):
    """Return a function that compares `text` with `snapshots/<name>.txt` beside the test."""

    def assert_matches_snapshot(name, text):
        path = request.path.parent / "snapshots" / f"{name}.txt"
        if request.config.getoption("--renew-snapshots"):
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8"), "If meant: pytest --renew-snapshots"

    return assert_matches_snapshot
