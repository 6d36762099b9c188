"""Incorrect submissions, each with the function that must fail and the expected hint text."""

from tests.checker.right import NUMPY, PLAIN

DISTANCES = "((points[:, None] - centroids) ** 2).sum(axis=2)"
MEAN = "members.mean(axis=0)"
STOP = "np.allclose(new, centroids)"
COPY = "np.array(centroids, dtype=float)"
START = "points[np.random.choice(len(points), k, replace=False)]"


def replace_snippet(code, old, new):
    """Return `code` with `old` replaced by `new`, asserting that `old` occurs."""
    assert old in code
    return code.replace(old, new)


def mutate_numpy_solution(old, new):
    """Return the NumPy solution with `old` replaced by `new`."""
    return replace_snippet(NUMPY, old, new)


def mutate_plain_solution(old, new):
    """Return the pure Python solution with `old` replaced by `new`."""
    return replace_snippet(PLAIN, old, new)


def mutate_end_to_end_solution(old, new):
    """Return a mutated NumPy solution in which only `kmeans` is discoverable by name."""
    return mutate_numpy_solution(old, new).replace("assign", "_a").replace("update", "_u")


MANHATTAN = DISTANCES, "np.abs(points[:, None] - centroids).sum(axis=2)"
SQUARED_SUM = DISTANCES, "((points[:, None] - centroids).sum(axis=2) ** 2)"
MEDIAN = MEAN, "np.median(members, axis=0)"
INTEGERS = COPY, "centroids.copy()"
RETURNS = "return new, labels"

WRONG = {
    "argmax": ("assign", "farthest", mutate_numpy_solution("argmin", "argmax")),
    "Manhattan": ("assign", "Manhattan", mutate_numpy_solution(*MANHATTAN)),
    "Manhattan by roots": (
        "assign",
        "Manhattan",
        mutate_plain_solution("math.sqrt(sum((x - y) ** 2 for", "(sum(math.sqrt((x - y) ** 2) for"),
    ),
    "square of a sum": ("assign", "square of a sum", mutate_numpy_solution(*SQUARED_SUM)),
    "no squares": (
        "assign",
        "signs",
        mutate_numpy_solution(DISTANCES, "(points[:, None] - centroids).sum(axis=2)"),
    ),
    "two columns": (
        "assign",
        "number of columns",
        mutate_plain_solution("zip(a, b)", "zip(a[:2], b)"),
    ),
    "two columns unpacked": (
        "assign",
        "number of columns",
        mutate_plain_solution("    return math", "    x, y = a\n    return math"),
    ),
    "three clusters": (
        "assign",
        "number of clusters",
        mutate_plain_solution("enumerate(centers)", "[(j, centers[j]) for j in range(3)]"),
    ),
    "two clusters": (
        "assign",
        "number of clusters",
        mutate_numpy_solution("None] - centroids", "None] - centroids[:2]"),
    ),
    "argmin's axis": (
        "assign",
        "each centroid",
        mutate_numpy_solution("argmin(axis=1)", "argmin(axis=0)"),
    ),
    "a small infinity": ("assign", "another scale", mutate_plain_solution('float("inf")', "1000")),
    "no return": ("assign", "return missing", mutate_plain_solution("    return clusters\n", "")),
    "assign centres the data": (
        "assign",
        "changes the points",
        mutate_numpy_solution(
            "    return ((", "    points -= 1\n    centroids = centroids - 1\n    return (("
        ),
    ),
    "integers": ("update", "to integers", mutate_numpy_solution(*INTEGERS)),
    "integer division": ("update", "//", mutate_plain_solution("/ len(group)", "// len(group)")),
    "rounded": ("update", "rounded", mutate_numpy_solution(MEAN, MEAN + ".round(2)")),
    "no axis": ("update", "wrong axis", mutate_numpy_solution(MEAN, "members.mean()")),
    "axis 1": ("update", "wrong axis", mutate_numpy_solution(MEAN, "members.mean(axis=1)")),
    "one number each": (
        "update",
        "wrong axis",
        mutate_numpy_solution("    return new\n", "    return new.mean(axis=1)\n"),
    ),
    "all points": ("update", "all the points", mutate_numpy_solution(MEAN, "points.mean(axis=0)")),
    "median": ("update", "median", mutate_numpy_solution(*MEDIAN)),
    "nearest point": (
        "update",
        "nearest of the points",
        mutate_numpy_solution(MEAN, f"members[((members - {MEAN}) ** 2).sum(1).argmin()]"),
    ),
    "a sum": ("update", "not divided", mutate_numpy_solution(MEAN, "members.sum(axis=0)")),
    "over n": (
        "update",
        "number of all points",
        mutate_numpy_solution(MEAN, "members.sum(axis=0) / len(points)"),
    ),
    "update has two columns": (
        "update",
        "number of columns",
        mutate_numpy_solution(COPY, "np.zeros((len(centroids), 2))"),
    ),
    "update has two clusters": (
        "update",
        "number of clusters",
        mutate_numpy_solution("range(len(centroids))", "range(2)"),
    ),
    "whole, argmax": (
        "kmeans",
        "farthest",
        mutate_end_to_end_solution("argmin", "argmax").replace("while True", "for _ in range(50)")
        + "    return new, labels",
    ),
    "whole, Manhattan": ("kmeans", "Manhattan", mutate_end_to_end_solution(*MANHATTAN)),
    "whole, square of a sum": (
        "kmeans",
        "square of a sum",
        mutate_end_to_end_solution(*SQUARED_SUM),
    ),
    "whole, two columns": (
        "kmeans",
        "number of columns",
        mutate_end_to_end_solution("- centroids) ** 2)", "- centroids)[..., :2] ** 2)"),
    ),
    "whole, Manhattan, labels alone": (
        "kmeans",
        "Manhattan",
        mutate_end_to_end_solution(*MANHATTAN).replace(RETURNS, "return labels"),
    ),
    "whole, median": ("kmeans", "median", mutate_end_to_end_solution(*MEDIAN)),
    "whole, integers": ("kmeans", "to integers", mutate_end_to_end_solution(*INTEGERS)),
    "whole, all points": (
        "kmeans",
        "all the points",
        mutate_end_to_end_solution(MEAN, "points.mean(axis=0)"),
    ),
    "whole, k is 2": (
        "kmeans",
        "number of clusters",
        mutate_end_to_end_solution("len(points), k,", "len(points), 2,"),
    ),
    "whole, k is 3": (
        "kmeans",
        "3 clusters. It works for one number",
        mutate_end_to_end_solution("len(points), k,", "len(points), 3,"),
    ),
    "shuffles the points": (
        "kmeans",
        "shuffles or rescales",
        mutate_numpy_solution(START, "np.random.shuffle(points) or points[:k]"),
    ),
    "with replacement": (
        "kmeans",
        "with replacement",
        mutate_numpy_solution(", replace=False", ""),
    ),
    "with replacement, plain": (
        "kmeans",
        "with replacement",
        mutate_plain_solution("random.sample(data, k)", "random.choices(data, k=k)"),
    ),
    "signed stop": (
        "kmeans",
        "signed",
        mutate_numpy_solution(STOP, "(new - centroids).sum() < 1e-4"),
    ),
    "signed stop, all": (
        "kmeans",
        "signed",
        mutate_numpy_solution(STOP, "np.all(centroids - new < 1e-4)"),
    ),
    "first centroid": (
        "kmeans",
        "one centroid",
        mutate_numpy_solution(STOP, "np.allclose(new[0], centroids[0])"),
    ),
    "any centroid": (
        "kmeans",
        "one centroid",
        mutate_plain_solution("new == centers", "any(a == b for a, b in zip(new, centers))"),
    ),
    "one round": (
        "kmeans",
        "do not alternate",
        mutate_numpy_solution(STOP, "new.all() == centroids.all()"),
    ),
    "assigns once": (
        "kmeans",
        "do not alternate",
        mutate_numpy_solution(
            "    while True:\n        labels = assign(points, centroids)",
            "    labels = assign(points, centroids)\n    while True:",
        ),
    ),
    "three rounds": (
        "kmeans",
        "iterations",
        mutate_numpy_solution("while True", "for _ in range(3)") + "    return new, labels",
    ),
}

UNKNOWN = {
    "assign": mutate_numpy_solution(
        DISTANCES,
        "(((points[:, None] - centroids) ** 2) * np.arange(1, 9)[: points.shape[1]] ** 3).sum(axis=2)",
    ),
    "update": mutate_numpy_solution(MEAN, "(members.min(axis=0) + members.max(axis=0)) / 2"),
    "kmeans": mutate_end_to_end_solution(MEAN, f"{MEAN} + 0.7"),
}

# The entries of WRONG that are warnings.
LIMITATIONS = {
    "two columns",
    "two columns unpacked",
    "rounded",
    "a small infinity",
    "integers",
    "update has two columns",
    "whole, two columns",
    "whole, integers",
    "shuffles the points",
    "with replacement",
    "with replacement, plain",
}
