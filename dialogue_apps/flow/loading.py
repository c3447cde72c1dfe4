"""From the bytes of a file to a flow that is safe to run."""

from dataclasses import dataclass

from dialogue_apps.flow.check import check
from dialogue_apps.flow.document import read_document
from dialogue_apps.flow.expressions import ExpressionError, condition
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.parsing import parse
from dialogue_apps.flow.problems import FlowError, Problem
from dialogue_apps.flow.settings import AppSettings


@dataclass(frozen=True)
class CheckedFlow:
    flow: Flow
    source: bytes
    warnings: list[Problem]


def load_flow(source: bytes, file: str) -> CheckedFlow:
    """Raises FlowError unless the flow passes the completeness check."""
    document = read_document(source, file)
    flow = parse(document, Flow)
    problems = sorted(map(document.locate, check(flow)), key=lambda problem: problem.line)
    if any(problem.severity == "error" for problem in problems):
        raise FlowError(problems)
    return CheckedFlow(flow, source, problems)


def load_settings(source: bytes, file: str) -> AppSettings:
    """An external app's settings: the same fields as at the top of a flow."""
    document = read_document(source, file)
    settings = parse(document, AppSettings)
    try:
        if settings.exclude is not None:
            condition(settings.exclude)
    except ExpressionError as error:
        problem = Problem("bad_condition", str(error), ("exclude",))
        raise FlowError([document.locate(problem)]) from None
    return settings
