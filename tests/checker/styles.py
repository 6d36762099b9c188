"""Correct submissions in the styles that students use, and a way to break each of them."""

from pathlib import Path
from textwrap import indent

from asciikmeans import check

LOOP = """\
centers = data[np.random.choice(len(data), k, replace=False)].astype(float)
for _ in range(100):
    labels = ((data[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)
    for j in np.unique(labels):
        centers[j] = data[labels == j].mean(axis=0)
"""


def wrap_loop(header, footer="return centers, labels", depth=1):
    """Return a submission that has `LOOP` and `footer`, indented by `depth`, after `header`."""
    return f"import numpy as np\n{header}\n{indent(LOOP + footer, '    ' * depth)}\n"


def check_code(code, name="mine.py"):
    Path(name).write_text(code, encoding="utf-8")
    return check(name)


def add_mistake(code):
    return code.replace("data[labels == j].mean(axis=0)", "np.median(data[labels == j], axis=0)")


FUNCTION = wrap_loop("def kmeans(data, k):")
# By style: the name that the verdict gives, and the code.
STYLES = {
    "another language": (
        "Agrupador.entrenar",
        wrap_loop(
            "class Agrupador:\n    def __init__(self, grupos):\n        self.grupos = grupos\n"
            "    def entrenar(self, data):\n        k = self.grupos",
            "self.centros = centers",
            2,
        ),
    ),
    "static method": (
        "Tools.lloyd",
        wrap_loop("class Tools:\n    @staticmethod\n    def lloyd(data, k):", depth=2),
    ),
    "k given twice": (
        "KMeans.fit",
        wrap_loop(
            "class KMeans:\n    def __init__(self, k):\n        self.k = k\n"
            "    def fit(self, data, k):\n        assert k == self.k",
            depth=2,
        ),
    ),
    "setter": (
        "KMeans.fit",
        wrap_loop(
            "class KMeans:\n    def set_k(self, k):\n        self.k = k\n"
            "    def fit(self, data):\n        k = self.k",
            depth=2,
        ),
    ),
    "string option": (
        "kmeans",
        wrap_loop("def kmeans(data, k, mode):\n    if mode != 'forgy':\n        raise KeyError"),
    ),
    "x and y": ("kmeans", wrap_loop("def kmeans(xs, ys, k):\n    data = np.array([xs, ys]).T")),
    "centroids as x and y": (
        "kmeans",
        wrap_loop("def kmeans(data, x_centers, y_centers):").replace(
            "data[np.random.choice(len(data), k, replace=False)]",
            "np.array([x_centers, y_centers]).T",
        ),
    ),
    "plot that assumes seven clusters": (
        "kmeans",
        wrap_loop("def plot(k):\n    assert k == 7\ndef kmeans(data, k):\n    plot(k)"),
    ),
    "CSV path": (
        "kmeans",
        wrap_loop("def kmeans(path, k):\n    data = np.loadtxt(path, delimiter=',')"),
    ),
    "records": (
        "kmeans",
        wrap_loop("def kmeans(rows, k):\n    data = np.array([[r['x'], r['y']] for r in rows])"),
    ),
    "label column": ("kmeans", wrap_loop("def kmeans(rows, k):\n    data = rows[:, :-1]")),
    "counts as parameters": (
        "kmeans",
        wrap_loop("def kmeans(n, k, m, data):\n    assert data.shape == (n, m)"),
    ),
    "total distance": (
        "kmeans",
        wrap_loop(
            "def kmeans(data, k):",
            "return centers, float(np.linalg.norm(data - centers[labels], axis=1).sum())",
        ),
    ),
    "base class that was not handed in": (
        "Model.fit",
        wrap_loop(
            "from absent import Base\nclass Model(Base):\n    def fit(self, data, k):", depth=2
        ),
    ),
    "plotting module that was not handed in": (
        "kmeans",
        wrap_loop("from absent import show_points\ndef kmeans(data, k):\n    show_points(data)"),
    ),
    "integer input only": (
        "kmeans",
        wrap_loop("def kmeans(data, k):\n    range(data.min(), data.max())\n    data = data * 1.0"),
    ),
    "labels as an appended column": (
        "kmeans",
        wrap_loop("def kmeans(data, k):", "return np.column_stack([data, labels])"),
    ),
    "script that asks for a file until it exists": (
        "the script",
        wrap_loop(
            "import os\nwhile not os.path.exists(path := input()):\n    pass\n"
            "data = np.loadtxt(path)\nk = 3",
            "",
            0,
        ),
    ),
    "script with command-line arguments": (
        "the script",
        wrap_loop(
            "import sys\ndata, k, max_iter = np.loadtxt(sys.argv[1]), *map(int, sys.argv[2:])",
            "",
            0,
        ).replace("range(100)", "range(max_iter)"),
    ),
    "script with constant initial centroids": (
        "the script",
        wrap_loop("data = np.loadtxt('absent.txt')\nk = 3", "", 0).replace(
            "data[np.random.choice(len(data), k, replace=False)].astype(float)",
            "np.array([[500.0, 900], [520, 950], [540, 900]])",
        ),
    ),
    "initial centroids far from the points": (
        "kmeans",
        wrap_loop("def kmeans(data, k):").replace(
            "data[np.random.choice(len(data), k, replace=False)].astype(float)",
            "data[:k] + 1e4 * (k > 3) * (np.arange(k)[:, None] > 1)",
        ),
    ),
    "script on numbers whose first step precedes the loop": (
        "the script",
        """\
import numpy as np
data = np.loadtxt('absent.txt')
centers, old, labels = np.array(data[:3]), [], []
def assign_by_distance():
    return [int(np.argmin([abs(float(x - c)) for c in centers])) for x in data]
labels = assign_by_distance()
while list(labels) != list(old):
    old = labels = np.array(labels)
    centers = [data[labels == j].mean(axis=0) for j in range(3)]
    labels = assign_by_distance()
""",
    ),
    "image": (
        "kmeans",
        wrap_loop(
            "def kmeans(image, k):\n    height, width, _ = image.shape\n"
            "    data = image.reshape(-1, 3)",
            "return labels.reshape(height, width)",
        ),
    ),
    "DataFrame without an import": (
        "kmeans",
        wrap_loop("def kmeans(data, k):\n    data = data.to_numpy()"),
    ),
    "exactly three centroids": (
        "kmeans",
        wrap_loop("def kmeans(data, centroids):\n    a, b, c = centroids").replace(
            "data[np.random.choice(len(data), k, replace=False)]", "np.array([a, b, c])"
        ),
    ),
    "script that reads its initial centroids": (
        "the script",
        wrap_loop("data = np.loadtxt('absent.txt')", "", 0).replace(
            "data[np.random.choice(len(data), k, replace=False)].astype(float)",
            "np.loadtxt('centers.txt')",
        ),
    ),
    "counts with unknown names": (
        "kmeans",
        wrap_loop(
            "def kmeans(data, k, n_init, start):\n    assert len([*range(n_init), *range(start)])"
        ),
    ),
    "method that saves a plot and reads it": (
        "Model.fit",
        wrap_loop(
            "import matplotlib.pyplot as plt\nclass Model:\n    def snap(self):\n"
            "        plt.savefig('a.png')\n        open('a.png')\n"
            "    def fit(self, data, k):\n        self.snap()",
            depth=2,
        ),
    ),
    "sorted points, and a centroid that stays empty": (
        "kmeans",
        wrap_loop("def kmeans(data, k):\n    data[:] = sorted(data.tolist())").replace(
            ".astype(float)", " + 1e4 * (np.arange(k)[:, None] > 2)"
        ),
    ),
    "option that is stored under another name": (
        "Model.fit",
        wrap_loop(
            "class Model:\n    def __init__(self, how):\n        self.mode = how\n"
            "    def fit(self, data, k):\n        assert self.mode == 'random'",
            depth=2,
        ),
    ),
    "file that the constructor reads": (
        "Model.run",
        wrap_loop(
            "class Model:\n    def __init__(self, path):\n"
            "        self.rows = np.loadtxt(path, delimiter=',')\n"
            "    def run(self, k):\n        data = self.rows",
            depth=2,
        ),
    ),
    "order of the norm": (
        "kmeans",
        wrap_loop("def kmeans(data, k, p):").replace(
            "((data[:, None] - centers) ** 2).sum(axis=2)",
            "np.linalg.norm(data[:, None] - centers, axis=2, ord=p)",
        ),
    ),
    "own distance function": (
        "kmeans",
        wrap_loop(
            "def euclidean(a, b):\n    return ((a[:, None] - b) ** 2).sum(axis=2)\n"
            "def kmeans(data, k, distance_fn):"
        ).replace("((data[:, None] - centers) ** 2).sum(axis=2)", "distance_fn(data, centers)"),
    ),
    "loop in predict": (
        "KMeans.predict",
        wrap_loop(
            "class KMeans:\n    def __init__(self, k):\n        self.k = k\n"
            "    def fit(self, data):\n        self.centers = data[: self.k] * 1.0\n"
            "    def predict(self, data):",
            "return labels",
            2,
        ).replace(
            "data[np.random.choice(len(data), k, replace=False)].astype(float)", "self.centers"
        ),
    ),
    "ragged array": (
        "kmeans",
        wrap_loop("def kmeans(data, k):", "return np.array([data[labels == j] for j in range(k)])"),
    ),
    "script with an inverted guard": (
        "the script",
        wrap_loop(
            "if __name__ != '__main__':\n    quit()\ndata, k = np.random.rand(50, 2), 3", "", 0
        ),
    ),
    "script": ("the script", wrap_loop("data = np.random.rand(50, 2)\nk = 3", "", 0)),
    "script without its data file": (
        "the script",
        wrap_loop("data = np.loadtxt('absent.txt')\nk = int(input())", "", 0),
    ),
    "main function": (
        "the script",
        wrap_loop("def main():\n    data = np.random.rand(50, 2)\n    k = 2", "print(centers)")
        + "if __name__ == '__main__':\n    main()\n",
    ),
}
