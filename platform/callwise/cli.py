"""The `callwise` command. Each command's module is imported only when it runs."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version

from callwise.failure import Failure

_DATA_HELP = "the data folder (default: CALLWISE_DATA, or ~/.callwise)"
_CONTROLS = {
    "pause": ("stop serving an alternative", "point", "alternative"),
    "resume": ("serve a paused alternative again", "point", "alternative"),
    "pin": ("serve one alternative only", "point", "alternative"),
    "unpin": ("let learning choose again", "point"),
    "freeze": ("keep traffic as it is",),
    "unfreeze": ("let traffic follow learning again",),
    "restore": ("go back to an earlier snapshot, and freeze", "snapshot"),
    "exclude": ("leave a period out of learning and reports", "start", "end"),
    "include": ("bring an excluded period back", "start", "end"),
}


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    if "data" in options:
        os.environ["CALLWISE_DATA"] = options.data
    # One BLAS thread is quickest on arrays this small, and leaves the other cores for calls.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    module, function = options.handler.split(".")
    try:
        getattr(import_module(f"callwise.commands.{module}"), function)(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os._exit(141)  # Whoever read our output has stopped, as `head` does.
    except _expected_errors() as error:
        sys.exit(str(error))


def _expected_errors() -> tuple[type[Exception], ...]:
    from dialogue_apps.encoders import EncoderUnavailable
    from dialogue_apps.engine.outputs import Refused
    from dialogue_apps.flow.problems import FlowError

    return Failure, FlowError, Refused, EncoderUnavailable


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="callwise", description="Call flows that improve themselves.")
    parser.add_argument("--version", action="version", version=f"callwise {version('callwise')}")
    parser.add_argument("--data", metavar="DIR", default=SUPPRESS, help=_DATA_HELP)
    command = _command_adder(parser)

    for name, summary in (
        ("serve", "migrate, then run the web server and a worker"),
        ("demo", "serve, with the examples published and simulated callers ringing"),
    ):
        serve = command(name, f"serve.{name}", summary)
        serve.add_argument("--port", type=_whole(0, 65_535), default=8000, help="default: 8000")
        serve.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
        serve.add_argument("--no-worker", action="store_true", help="when workers run elsewhere")
    worker = command("worker", "serve.worker", "run a worker alone")
    worker.add_argument("--supervised", action="store_true", help=SUPPRESS)

    command("validate", "flows.validate", "check a flow for completeness", "flow", "json")
    command("schema", "flows.schema", "print the flow format's JSON Schema")
    chat = command("chat", "chat.chat", "talk to a flow in the terminal", "flow", "json")
    chat.add_argument("--seed", type=_whole(0, 2**64), help="repeat the same alternatives")
    chat.add_argument("--context", action="append", default=[], metavar="NAME=VALUE")
    chat.add_argument("--samples", action="store_true", help="use the back ends' sample answers")
    simulate = command("simulate", "simulate.simulate", "try simulated callers", "flow", "json")
    simulate.add_argument("--calls", type=_whole(1, 1_000_000), default=2_000, help="default: 2000")
    simulate.add_argument("--seed", type=_whole(0, 2**64), default=0, help="default: 0")
    simulate.add_argument("--voice", action="store_true", help="word by word, via the Scheduler")
    simulate.add_argument("--noise", type=_share, help="the word error rate; implies --voice")
    ring = command("ring", "ring.ring", "send voice callers to a sandbox", "app", "json")
    ring.add_argument("--calls", type=_whole(1, 1_000_000), default=500, help="default: 500")
    ring.add_argument("--seed", type=_whole(0, 2**63), help="default: a new one")
    ring.add_argument("--noise", type=_share, default=0.15, help="the word error rate: 0.15")

    command("publish", "apps.publish", "publish a flow as a new version", "flow", "json")
    configure = command("configure", "apps.configure", "set up an external app", "app", "json")
    configure.add_argument("file", metavar="FILE", help="rewards, exclusion, learning and limits")
    key = _command_adder(command("key", "", "create or revoke an API key"))
    key("create", "apps.create_key", "print a new key; a new name makes an app", "app", "test")
    key("revoke", "apps.revoke_key", "make a key stop working").add_argument("key", metavar="KEY")
    link = command("link", "apps.link", "print a one-time sign-in link")
    link.add_argument("--port", type=_whole(1, 65_535), help="default: the last server's")
    export = command("export", "export.export", "print an app's call log", "app", "test")
    export.add_argument("--format", choices=["jsonl", "csv"], default="jsonl")
    control = _command_adder(
        command("control", "", "pause, pin, freeze, restore or exclude", "app")
    )
    for action, (summary, *fields) in _CONTROLS.items():
        order = control(action, "controls.control", summary, "test")
        order.set_defaults(action=action)
        order.add_argument("--reason", help="kept in the log of controls")
        for field in fields:
            order.add_argument(field, metavar=field.upper())
    control("log", "controls.log", "print the latest controls", "test", "json")
    evaluate = command(
        "evaluate", "controls.evaluate", "what a policy would have earned", "app", "test", "json"
    )
    evaluate.add_argument("--snapshot", type=_whole(1, 2**62), help="default: the current one")
    evaluate.add_argument("--always", action="append", default=[], metavar="POINT=ALTERNATIVE")
    evaluate.add_argument("--since", metavar="TIME", help="default: 30 days ago")
    evaluate.add_argument("--until", metavar="TIME", help="default: now")
    command("rebuild", "apps.rebuild", "learn everything again from the log", "app", "test")
    alerts = _command_adder(command("alerts", "", "try out where alerts are sent"))
    alerts("test", "alerts.send_test", "send a test alert by email and webhook")
    return parser


def _command_adder(parent: ArgumentParser) -> Callable[..., ArgumentParser]:
    commands = parent.add_subparsers(metavar="COMMAND", required=True)

    def add(name: str, handler: str, summary: str, *takes: str) -> ArgumentParser:
        parser = commands.add_parser(name, help=summary, description=summary)
        parser.set_defaults(handler=handler)
        parser.add_argument("--data", metavar="DIR", default=SUPPRESS, help=_DATA_HELP)
        if "flow" in takes:
            parser.add_argument("flow", metavar="FLOW", help="a file, or an example's name")
        if "app" in takes:
            parser.add_argument("app", metavar="APP")
        if "json" in takes:
            parser.add_argument("--json", action="store_true", help="report as JSON")
        if "test" in takes:
            parser.add_argument("--test", action="store_true", help="the sandbox, not live calls")
        return parser

    return add


def _whole(smallest: int, largest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not smallest <= int(text) <= largest:
            raise ArgumentTypeError(f"expected a whole number from {smallest} to {largest:,}")
        return int(text)

    return parse


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise ArgumentTypeError("expected a number from 0 to 1, such as 0.15")
