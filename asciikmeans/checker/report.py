"""The result of checking one submission: its status and score, as data or as text."""

import textwrap
from collections.abc import Collection, Iterator, Sequence
from html import escape
from statistics import fmean
from typing import Any, Literal, NamedTuple

from asciikmeans.checker.comparison_plot import draw_comparison
from asciikmeans.checker.discovery.function_finder import EXPECTED_SIGNATURES
from asciikmeans.checker.discovery.parameter_binding import FunctionRole
from asciikmeans.checker.execution.conventions import format_call
from asciikmeans.checker.feedback import build_hint, describe_tried_calls, format_fault_calculation
from asciikmeans.checker.validation.validators import CaseResult, Validator
from asciikmeans.figures.display import ColorDepth
from asciikmeans.renderers.terminal.canvas.ansi import to_ansi_lines
from asciikmeans.text import format_count, join_with_and, sanitize_text

Status = Literal["pass", "fail", "unchecked"]
CheckStatus = Literal["pass", "warn", "fail", "unchecked"]
MAX_SCORE = 100
_REPORT_WIDTH = 78
_MAX_POINTS_SHOWN, _MAX_PRINTED_LINES = 16, 5
_SEVERITY_ORDER: tuple[CheckStatus, ...] = ("fail", "unchecked", "warn", "pass")


class Check(NamedTuple):
    """A check is the result of one function on one test case."""

    function: str  # assign, update or kmeans
    case: str
    result: CheckStatus
    hint: str


class _Section(NamedTuple):
    """The checks of one role, each with the call that it made, if any."""

    function_name: str
    checks: list[tuple[Check, CaseResult | None]]
    case_count: int  # including the cases after a failure, which were not run

    @property
    def result(self) -> CheckStatus:
        return min((check.result for check, _ in self.checks), key=_SEVERITY_ORDER.index)

    @property
    def credit(self) -> float:
        """The fraction of the cases that passed. An unchecked function has no credit."""
        passed_count = sum(check.result in ("pass", "warn") for check, _ in self.checks)
        return {"fail": passed_count / self.case_count, "unchecked": 0.0}.get(self.result, 1.0)


class Report:
    """A report holds the results of a check, and displays as text in a terminal or a notebook.

    Attributes
    ----------
    file : str
    status : {"pass", "fail", "unchecked"}
        "unchecked" means that some code could not be found or called, and none was shown wrong.
    passed : bool
    score, max_score : float
    checks : list of Check
        The `function`, `case`, `result` and `hint` of each test case.
    """

    max_score = MAX_SCORE

    def __init__(self, file: str, is_strict: bool = False) -> None:
        self.file, self._is_strict = file, is_strict
        self.is_empty = False  # whether the file has no k-means code at all
        self.sections: dict[FunctionRole, _Section] = {}
        self._required_roles: Collection[FunctionRole] = ()

    @property
    def checks(self) -> list[Check]:
        return [check for section in self.sections.values() for check, _ in section.checks]

    @property
    def status(self) -> Status:
        results = {section.result for section in self.sections.values()}
        return "fail" if "fail" in results else "unchecked" if "unchecked" in results else "pass"

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    @property
    def score(self) -> float:
        """The mean credit of the required functions, or else of all, out of `max_score`."""
        return round(MAX_SCORE * fmean(item.credit for item in self._scored_sections.values()), 1)

    @property
    def _scored_sections(self) -> dict[FunctionRole, _Section]:
        roles = self._required_roles or self.sections
        return {role: section for role, section in self.sections.items() if role in roles}

    def __bool__(self) -> bool:
        return self.passed

    def add_results(
        self, validator: Validator, results: Sequence[CaseResult], status: Status
    ) -> None:
        """Add the cases of one function. `status` is that of a failure among `results`."""
        role, checks = validator.role, list[tuple[Check, CaseResult | None]]()
        for case_result in results:
            hint, attempt = build_hint(case_result, role, validator.submission), case_result.attempt
            result: CheckStatus = "pass"
            if case_result.fault:
                result = status if case_result.is_failure else "fail" if self._is_strict else "warn"
                call = format_call(validator.function, attempt.convention, attempt.call_input)
                hint = hint if result == "warn" else f"It ran {call}.\n{hint}"
            if result == "unchecked":
                hint += f"\n{describe_tried_calls(validator, case_result)}"
            checks.append((Check(role.value, case_result.case_name, result, hint), case_result))
        if domain_hint := _describe_domain(validator) * (status == "pass"):
            result = "fail" if self._is_strict else "warn"
            checks.append((Check(role.value, "other kinds of input", result, domain_hint), None))
        case_count = max(len(validator.build_cases()), len(checks))
        self.sections[role] = _Section(validator.name, checks, case_count)

    def add_note(self, role: FunctionRole, status: Status, hint: str) -> None:
        """Add a result for `role` that no call gave."""
        self.sections[role] = _Section(
            "", [(Check(role.value, "reading the file", status, hint), None)], 1
        )

    def require_roles(self, roles: Collection[FunctionRole]) -> None:
        """Fail each of `roles` that has no function, and score only `roles`, if there are any."""
        self._required_roles = roles
        if roles and self.is_empty:
            self.sections.clear()
        for role in roles:
            if role not in self.sections:
                self.add_note(
                    role, "fail", f"{EXPECTED_SIGNATURES[role]} is required, but was not found."
                )
        self.sections = {
            role: self.sections[role] for role in FunctionRole if role in self.sections
        }

    def to_json(self) -> dict[str, Any]:
        summary = {
            name: getattr(self, name) for name in ("file", "status", "passed", "score", "max_score")
        }
        return summary | {"checks": [check._asdict() for check in self.checks]}

    def to_gradescope(self) -> dict[str, Any]:
        """Return the content of Gradescope's results.json, with one test per function."""
        max_score = MAX_SCORE / len(self._scored_sections)
        tests = [
            {
                "name": role.value,
                "score": round(section.credit * max_score, 2),
                "max_score": round(max_score, 2),
                "status": "passed" if section.result in ("pass", "warn") else "failed",
                "output": "\n\n".join(
                    text for _, text in _format_problem([section], ColorDepth.NONE)
                )
                or f"{section.function_name} passes {format_count(len(section.checks), 'case')}.",
            }
            for role, section in self._scored_sections.items()
        ]
        return {
            "score": self.score,
            "output": self.format_verdict(),
            "output_format": "text",
            "tests": tests,
        }

    def format_feedback(self) -> str:
        """Return the verdict and the first problem on one line."""
        problem = min(self.checks, key=lambda check: _SEVERITY_ORDER.index(check.result))
        return " ".join(f"{self.format_verdict()} {problem.hint}".split())

    def format_verdict(self) -> str:
        if not self.passed:
            return (
                "Not passed yet."
                if self.status == "fail"
                else "Unchecked: this is neither a pass nor a fail."
            )
        names = join_with_and([section.function_name for section in self.sections.values()])
        warning_count = len({check.hint for check in self.checks if check.result == "warn"})
        if warning_count:
            return f"Passed: {names}, with {format_count(warning_count, 'warning')}."
        return f"Passed: {names}. Well done."

    def to_text(
        self, color_depth: ColorDepth = ColorDepth.NONE, max_line_count: int | None = None
    ) -> str:
        """Return an overview, the first problem and the verdict.

        To fit `max_line_count`, the least important paragraphs are omitted.
        """
        parts = (
            [(3, "\n".join([self.file, *self._format_overview()]))]
            if any(self._format_overview())
            else []
        )
        parts += [
            *_format_problem(list(self.sections.values()), color_depth),
            (9, self.format_verdict()),
        ]
        for min_priority in range(5):
            text = "\n\n".join(text for priority, text in parts if priority >= min_priority)
            if max_line_count is None or text.count("\n") < max_line_count:
                return text
        lines = text.split("\n")
        return "\n".join([*lines[: max((max_line_count or 0) - 1, 0)], lines[-1]])

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        border_color = {"pass": "#1a9850", "fail": "#d73027", "unchecked": "#888"}[self.status]
        style = f"border-left: 4px solid {border_color}; padding-left: 1em; line-height: 1.25"
        return f'<pre style="{style}">{escape(self.to_text())}</pre>'

    def _format_overview(self) -> Iterator[str]:
        """Yield one status line per function, naming the case of the first failure."""
        sections = [section for section in self.sections.values() if section.function_name]
        first_failure = next((section for section in sections if section.result == "fail"), None)
        for section in sections:
            checks = [check for check, _ in section.checks]
            status = f"passes {format_count(len(checks), 'case')}" + ", with a warning" * (
                section.result == "warn"
            )
            if section is first_failure:
                number, check = next(
                    item for item in enumerate(checks, 1) if item[1].result == "fail"
                )
                status = f"not yet: case {number}, {check.case}"
            elif section.result in ("fail", "unchecked"):
                status = (
                    "unchecked"
                    if section.result == "unchecked"
                    else "not yet, but one thing at a time"
                )
            width = max(len(item.function_name) for item in sections)
            yield f"  {section.function_name:<{width}}  {status}"


def merge_reports(name: str, reports: Sequence[Report]) -> Report:
    """Return one report for the files of a submission, with each role's most telling section."""
    merged = Report(name)
    order: tuple[CheckStatus, ...] = ("fail", "warn", "pass", "unchecked")
    with_code = [report for report in reports if not report.is_empty] or reports[:1]
    merged.is_empty = all(report.is_empty for report in reports)
    for role in FunctionRole:
        sections = [
            section._replace(
                function_name=section.function_name and f"{section.function_name} in {report.file}"
            )
            for report in with_code
            if (section := report.sections.get(role))
        ]
        # A file that cannot be read matters only if no other file has the code.
        if any(
            section.function_name for report in with_code for section in report.sections.values()
        ):
            sections = [
                item for item in sections if item.function_name or item.result == "unchecked"
            ]
        if sections:
            merged.sections[role] = min(sections, key=lambda section: order.index(section.result))
    return merged


def _describe_domain(validator: Validator) -> str:
    domain = validator.convention.domain
    if not validator.function.name:  # a script has its own data
        return ""
    limits = [
        f"points with {format_count(domain.column_count or 0, 'column')}"
        * bool(domain.column_count),
        f"k={domain.k}" * bool(domain.k),
        "integer input" * domain.is_integer,
        f"coordinates from {domain.bounds[0]} to {domain.bounds[1]}" if domain.bounds else "",
    ]
    return (
        f"It was checked only for {text}, which it assumes."
        if (text := join_with_and(list(filter(None, limits))))
        else ""
    )


def _format_problem(
    sections: Sequence[_Section], color_depth: ColorDepth
) -> Iterator[tuple[int, str]]:
    """Yield the paragraphs that explain the worst check in `sections`, each with its priority."""
    entries = ((check, result, section) for section in sections for check, result in section.checks)
    check, case_result, section = min(
        entries, key=lambda entry: _SEVERITY_ORDER.index(entry[0].result)
    )
    if check.result == "pass":
        return
    role = FunctionRole(check.function)
    if case_result and check.result == "fail":
        yield from ((2, text) for text in _format_inputs(case_result, role))
        if not case_result.attempt.reply.failure:
            yield from (
                (0, text) for text in _format_comparison_plot(case_result, role, color_depth)
            )
        if lines := format_fault_calculation(case_result, role):
            yield 1, "\n".join(f"  {line}" for line in lines)
    if (
        case_result
        and check.result != "warn"
        and (printed := case_result.attempt.reply.printed_text.splitlines())
    ):
        lines = [
            f"    {sanitize_text(line)[: _REPORT_WIDTH - 4]}"
            for line in printed[:_MAX_PRINTED_LINES]
        ]
        yield 2, "\n".join(["  It printed:", *lines, *["    ..."] * (len(printed) > len(lines))])
    prefix = (
        f"A warning for {section.function_name} ({check.case}): " if check.result == "warn" else ""
    )
    yield (
        9,
        "\n".join(
            line[:_REPORT_WIDTH] if line.startswith("    ") else textwrap.fill(line, _REPORT_WIDTH)
            for line in (prefix + check.hint).split("\n")
        ),
    )


def _format_inputs(case_result: CaseResult, role: FunctionRole) -> Iterator[str]:
    """Yield the inputs of `case_result` as Python literals, so that the call can be reproduced."""
    call_input, failure = case_result.attempt.call_input, case_result.attempt.reply.failure
    if failure and failure.is_not_implemented:
        return
    arguments = {
        "points": call_input.points,
        "labels": call_input.labels,
        "centroids": call_input.centroids,
    }
    if role is not FunctionRole.UPDATE:
        del arguments["labels"]
    if role is FunctionRole.KMEANS:
        del arguments["centroids"]
        arguments |= (
            {}
            if case_result.attempt.initial_centroids is None
            else {"initial centroids": case_result.attempt.initial_centroids}
        )
    lines = [] if role is FunctionRole.ASSIGN else [f"  k = {call_input.k}"]
    for name, array in arguments.items():
        if len(array) > _MAX_POINTS_SHOWN:
            lines.append(f"  {name}: {len(array)} of them")
        else:
            # Underscores replace spaces temporarily, so that textwrap does not split a row.
            rows = (str(row).replace(" ", "_") for row in array.round(8).tolist())
            text = textwrap.fill(
                f"  {name} = [{', '.join(rows)}]", _REPORT_WIDTH, subsequent_indent=" " * 6
            )
            lines.append(text.replace("_", " "))
    yield "\n".join(lines)


def _format_comparison_plot(
    case_result: CaseResult, role: FunctionRole, color_depth: ColorDepth
) -> Iterator[str]:
    if frame := draw_comparison(case_result, role, color_depth):
        lines = (
            frame.to_text().split("\n")
            if color_depth is ColorDepth.NONE
            else to_ansi_lines(frame, "dark", color_depth, True)
        )
        yield "\n".join(f"  {line}" for line in lines).rstrip()
