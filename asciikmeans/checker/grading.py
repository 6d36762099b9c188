"""The entry points that check a source file, a directory or Python functions."""

import os
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from asciikmeans.checker.discovery.function_finder import EXPECTED_SIGNATURES
from asciikmeans.checker.discovery.parameter_binding import FunctionRole
from asciikmeans.checker.discovery.project_files import list_code_files
from asciikmeans.checker.discovery.source_parser import CodeSyntaxError
from asciikmeans.checker.execution.protocol import FailureKind
from asciikmeans.checker.execution.result_parser import LabelFormat
from asciikmeans.checker.execution.submission import Submission
from asciikmeans.checker.execution.submission_loader import (
    load_submission_from_file,
    load_submission_from_functions,
)
from asciikmeans.checker.report import Report, Status, merge_reports
from asciikmeans.checker.selection import (
    has_clear_name,
    is_proof_of_fault,
    outweighs_script,
    select_validator,
)
from asciikmeans.checker.validation import mistakes
from asciikmeans.checker.validation.call_validator import find_call_validator
from asciikmeans.checker.validation.faults import Fault, FaultKind
from asciikmeans.checker.validation.program_validator import ProgramValidator
from asciikmeans.checker.validation.scripts import (
    generate_script_validators,
    list_clustering_statements,
    repeats_call,
)
from asciikmeans.checker.validation.validators import CaseResult, Validator
from asciikmeans.errors import InputError, UsageError
from asciikmeans.text import sanitize_text
from asciikmeans.work import Progress, Work, run_to_completion

FILE_TIMEOUT_SECONDS = 60  # Loop counts miss time in libraries. The outcome is "unchecked".
_DISCOVERY_HELP = f"""It looked for a script, a class or a function that does any one of:
{"".join(f"    {signature}\n" for signature in EXPECTED_SIGNATURES.values())}\
Name yours with --assign, --update or --kmeans, or begin from --starter."""


class GradingOptions(NamedTuple):
    """What to check, and how strictly."""

    names: Mapping[FunctionRole, str] = frozendict()  # if any, only these functions are checked
    required_roles: Collection[FunctionRole] = ()
    is_strict: bool = False  # whether warnings fail


class _RoleOutcome(NamedTuple):
    """The results of one function's cases, and whether a failure among them proves a fault."""

    validator: Validator
    results: list[CaseResult]
    status: Status


def check(
    assign: Callable[..., Any] | str | os.PathLike[str] | None = None,
    update: Callable[..., Any] | None = None,
    kmeans: Callable[..., Any] | None = None,
) -> Report:
    """Test your own k-means functions and explain the first fault.

    Parameters
    ----------
    assign : callable or path, optional
        The assignment step, such as ``assign(points, centroids)``, which returns the labels. A
        path checks that file, or that directory as one submission.
    update : callable, optional
        The update step, such as ``update(points, labels, centroids)``, which returns the new
        centroids.
    kmeans : callable, optional
        The complete algorithm, such as ``kmeans(points, k)``, which returns the centroids, the
        labels or both.

    Returns
    -------
    Report
        The results. `status` is "pass", "fail" or "unchecked", and `checks` lists every case.

    Raises
    ------
    UsageError
        If no function is given.
    """
    if isinstance(assign, str | os.PathLike):
        if update or kmeans:
            raise UsageError("Give either a path or functions, but not both.")
        return run_to_completion(check_path(Path(assign), GradingOptions()))
    functions = {
        role: item
        for role, item in zip(FunctionRole, (assign, update, kmeans), strict=True)
        if item is not None
    }
    if not functions:
        raise UsageError(
            "Give a file or a function to check: check(path), assign=f, update=f or kmeans=f."
        )
    with closing(load_submission_from_functions(functions)) as submission:
        names = {
            role: item.name for role, item in zip(functions, submission.functions, strict=True)
        }
        return run_to_completion(_grade_submission(submission, GradingOptions(names)))


def check_path(path: Path, options: GradingOptions) -> Work[Report]:
    """Check the file at `path`, or all code in the directory `path` as one submission."""
    if not path.is_dir():
        return (yield from _check_file(path, options))
    reports = []
    for file in list_code_files(path):
        report = yield from _check_file(file, options._replace(required_roles=()))
        report.file = file.relative_to(path).as_posix()
        reports.append(report)
    report = merge_reports(sanitize_text(path.name), reports)
    if not report.checks:
        report.add_note(
            FunctionRole.KMEANS, "unchecked", f"{report.file} has no .py or .ipynb file."
        )
    report.require_roles(options.required_roles)
    return report


def _check_file(path: Path, options: GradingOptions) -> Work[Report]:
    name = sanitize_text(path.name)
    try:
        with closing(load_submission_from_file(path, options.names.values())) as submission:
            submission.deadline = time.monotonic() + FILE_TIMEOUT_SECONDS
            return (yield from _grade_submission(submission, options))
    except InputError as error:
        status: Status = "fail" if isinstance(error, CodeSyntaxError) else "unchecked"
        message = str(error)
    except RecursionError:  # while copying or printing a syntax tree
        status, message = "unchecked", f"{name} has an expression that is nested too deeply."
    report = Report(name)
    report.add_note(next(iter(options.names), FunctionRole.KMEANS), status, message)
    return report


def _grade_submission(submission: Submission, options: GradingOptions) -> Work[Report]:
    outcomes: dict[FunctionRole, _RoleOutcome] = {}
    roles = [
        role
        for role in FunctionRole
        if not options.names or role in options.names or role in options.required_roles
    ]
    for role in roles:
        yield Progress(f"checking {role.value}")
        name, used = options.names.get(role), [outcome.validator for outcome in outcomes.values()]
        if validator := select_validator(submission, role, name, used):
            outcomes[role] = _run_cases(validator, bool(name))

    has_unchecked_loop = False
    if FunctionRole.KMEANS in roles and FunctionRole.KMEANS not in options.names:
        has_unchecked_loop = yield from _check_script(submission, outcomes)

    _explain_list_labels(outcomes)

    report = Report(submission.name, options.is_strict)
    for role, outcome in outcomes.items():
        is_needed = role in options.names or role in options.required_roles
        if is_needed or not _is_helper(outcome, outcomes, has_unchecked_loop):
            report.add_results(outcome.validator, outcome.results, outcome.status)
    if has_unchecked_loop and FunctionRole.KMEANS not in outcomes:
        message = (
            "It has a clustering loop, but no way to give it other points was found. "
            "Make it a function, such as kmeans(points, k), or name one with --kmeans."
        )
        report.add_note(FunctionRole.KMEANS, "unchecked", message)
    if not report.checks:
        report.is_empty = True
        report.add_note(
            FunctionRole.KMEANS,
            "unchecked",
            f"{submission.name} has nothing to check. {_DISCOVERY_HELP}",
        )
    report.require_roles(options.required_roles)
    return report


def _run_cases(validator: Validator, is_requested: bool) -> _RoleOutcome:
    probe = validator.best_probe
    if (
        not validator.is_confirmed
        and probe.reply.failure
        and probe.reply.failure.kind is not FailureKind.EXCEPTION
    ):
        results = [
            CaseResult("the first call", probe, Fault(FaultKind.CALL_FAILED), is_failure=True)
        ]  # it may be slow to repeat
    else:
        results = list(validator.run_cases())
    # An update that rounds is never exact, and so is never confirmed.
    is_decided = validator.has_enough_evidence() or any(
        item.is_failure or (item.diagnosis and validator.role is FunctionRole.UPDATE)
        for item in results
    )
    if validator.is_confirmed and not is_decided:
        excused = (item._replace(is_failure=True) for item in results if item.fault)
        if first_excused := next(excused, None):
            return _RoleOutcome(validator, [first_excused], "unchecked")
    if not results or not is_decided:
        results.append(
            CaseResult(
                "the first call",
                probe,
                validator.find_fault(probe)
                or Fault(
                    FaultKind.TOO_FEW_STEPS
                    if validator.is_confirmed
                    else FaultKind.WRONG_CLUSTER_COUNT
                ),
                is_failure=True,
            )
        )
    if not results[-1].is_failure:
        return _RoleOutcome(validator, results, "pass")
    is_proof = is_proof_of_fault(validator, results[-1], is_requested)
    return _RoleOutcome(validator, results, "fail" if is_proof else "unchecked")


def _check_script(submission: Submission, outcomes: dict[FunctionRole, _RoleOutcome]) -> Work[bool]:
    """Check the script if the functions leave a loop unchecked, and return whether one still is."""
    code, function_outcome = submission.code, outcomes.get(FunctionRole.KMEANS)
    update = outcomes.get(FunctionRole.UPDATE)
    update_name = update.validator.function.name if update else None
    nodes = list_clustering_statements(code, update_name)
    if function_outcome and function_outcome.status == "pass":
        name = function_outcome.validator.function.name
        nodes = [
            node
            for node in nodes
            if name not in code.find_used_names(node) and repeats_call(node, update_name)
        ]
        if not nodes:
            return False
    elif function_outcome and outweighs_script(
        function_outcome.validator, function_outcome.results[-1], function_outcome.status == "fail"
    ):
        return False

    script_outcome, is_script_confirmed = None, False
    yield Progress("checking the script")
    for validator in generate_script_validators(submission, nodes):
        outcome = _run_cases(validator, is_requested=False)
        if outcome.status != "unchecked":
            script_outcome = outcome
            break
        script_outcome = script_outcome or outcome
        is_script_confirmed |= isinstance(validator, ProgramValidator) and validator.is_confirmed
        yield Progress("checking the script")
    else:
        is_open = not is_script_confirmed and _is_call_unknown(function_outcome)
        if is_open and (call_validator := find_call_validator(submission, nodes)):
            outcome = _run_cases(call_validator, is_requested=False)
            script_outcome = outcome if outcome.status == "pass" else script_outcome
    if script_outcome and (
        script_outcome.status != "unchecked"
        or not function_outcome
        or function_outcome.status == "pass"
    ):
        outcomes[FunctionRole.KMEANS] = script_outcome
        return script_outcome.status == "unchecked"
    if function_outcome and function_outcome.status == "pass":
        del outcomes[FunctionRole.KMEANS]
    steps = {
        outcome.validator.function
        for role, outcome in outcomes.items()
        if outcome.status != "unchecked"
    }
    return bool(nodes) or any(
        function.has_loop and function not in steps for function in submission.functions
    )


def _is_call_unknown(outcome: _RoleOutcome | None) -> bool:
    """Return whether `outcome`, of the k-means function, leaves open how it is to be called."""
    if outcome is None:
        return True
    validator = outcome.validator
    is_understood = validator.is_confirmed and validator.convention.binding.is_named
    return outcome.status == "unchecked" and not is_understood


def _is_helper(
    outcome: _RoleOutcome, outcomes: Mapping[FunctionRole, _RoleOutcome], has_unchecked_loop: bool
) -> bool:
    """Return whether a step that did not pass is more likely a function with another purpose."""
    validator, kmeans = outcome.validator, outcomes.get(FunctionRole.KMEANS)
    if (
        outcome.status == "pass"
        or outcome is kmeans
        or validator.function.has_starter_signature(validator.role)
    ):
        return False
    diagnosis = outcome.results[-1].diagnosis
    is_known_mistake = has_clear_name(validator) and diagnosis not in (
        "",
        mistakes.HARDCODED_CLUSTER_COUNT_HINT,
    )
    if kmeans and kmeans.status == "pass":
        return not (is_known_mistake and validator.convention.binding.is_named)
    if outcome.status == "unchecked":
        return (kmeans is not None and kmeans.status == "fail") or not (
            has_clear_name(validator) or validator.best_probe.has_answer
        )
    return bool(kmeans or has_unchecked_loop) and (
        (
            diagnosis == mistakes.HARDCODED_CLUSTER_COUNT_HINT
            and not (kmeans and kmeans.status == "fail")
        )
        or not has_clear_name(validator)
    )


def _explain_list_labels(outcomes: dict[FunctionRole, _RoleOutcome]) -> None:
    """Diagnose a loop that fails because its update cannot take what its assign returns."""
    assign, update, kmeans = map(outcomes.get, FunctionRole)
    if not (assign and update and kmeans) or kmeans.status == "pass" or update.status != "pass":
        return
    probe = update.validator.best_probe
    if (
        isinstance(assign.validator.best_probe.reply.value, list)
        and probe.label_format == LabelFormat()
    ):
        attempt = update.validator.call_with_convention(
            probe.call_input, probe.convention._replace(has_list_labels=True)
        )
        if not update.validator.is_correct(attempt) and not kmeans.validator.is_confirmed:
            results = [
                *kmeans.results[:-1],
                kmeans.results[-1]._replace(diagnosis=mistakes.LIST_LABELS_HINT),
            ]
            outcomes[FunctionRole.KMEANS] = kmeans._replace(results=results, status="fail")
