"""Tests of functions whose input or result is not understood, so that their loop is observed."""

import pytest

from tests.checker.styles import FUNCTION, add_mistake, check_code, wrap_loop

# By style: the function that the verdict names, and the code.
OBSERVED_STYLES = {
    "fixed point count": (
        "kmeans",
        wrap_loop("def kmeans(data, k):\n    data = data[np.random.choice(range(75), 75)]"),
    ),
    "fixed column count": (
        "kmeans",
        wrap_loop("def kmeans(data, k):\n    data = data[:, 0:12] @ np.eye(12)"),
    ),
    "JSON file": (
        "Model.run",
        wrap_loop(
            "import json\nclass Model:\n    def run(self, path, k):\n"
            "        data = np.array(json.load(open(path)))",
            "self.result = str(centers)",
            2,
        ),
    ),
    "missing file after the loop": (
        "kmeans",
        wrap_loop("import os\ndef kmeans(data, k):", "os.remove('frame.png')"),
    ),
    "attributes of rows": (
        "kmeans",
        wrap_loop(
            "def kmeans(frame, k):\n"
            "    data = np.array([(row.x0, row.x1) for row in frame.itertuples()])"
        ),
    ),
}
FIXED_SIZE = OBSERVED_STYLES["fixed point count"][1]


@pytest.mark.parametrize("style", OBSERVED_STYLES)
def test_loop_passes_when_correct_and_not_when_wrong(style):
    name, code = OBSERVED_STYLES[style]
    assert check_code(code).format_verdict().startswith(f"Passed: the loop of {name}")
    assert not check_code(add_mistake(code)).passed


def test_loop_does_not_stand_in_for_one_in_the_script():
    script = wrap_loop("data, k = np.random.rand(50, 2), 3", "", 0).replace("argmin", "argmax")
    assert not check_code(FIXED_SIZE + script).passed


def test_loop_does_not_stand_in_for_predict():
    code = wrap_loop(
        "class Model:\n    def predict(self, data):\n        return [0] * len(data)\n"
        "    def fit(self, data, k):\n        data = data[np.random.choice(range(75), 75)]",
        depth=2,
    )
    assert not check_code(code).passed


def test_loop_does_not_excuse_a_wrong_result():
    assert check_code(FUNCTION.replace("return centers,", "return centers + 5,")).status == "fail"


def test_loop_does_not_excuse_a_misspelling_after_it():
    assert not check_code(FIXED_SIZE.replace("return centers,", "return centres,")).passed
