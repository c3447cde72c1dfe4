"""Commands that change apps and keys."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from callwise.addresses import sign_in_link
from callwise.commands.flows import count, read_file, read_flow
from callwise.failure import Failure
from callwise.startup import open_database
from dialogue_apps.flow.loading import load_settings


def publish(options: Namespace) -> None:
    checked = read_flow(options.flow)
    open_database()
    from studio import publishing

    for warning in checked.warnings:
        print(warning, file=sys.stderr)
    version, is_new = publishing.publish(checked)
    _report(version.app.name, version.number, is_new, options)


def configure(options: Namespace) -> None:
    source = read_file(Path(options.file))
    settings = load_settings(source, options.file)
    open_database()
    from dialogue_apps.calls.catalog import publish_version

    version, is_new = publish_version(options.app, settings, source)
    _report(version.app.name, version.number, is_new, options)


def create_key(options: Namespace) -> None:
    open_database()
    from accounts import keys
    from dialogue_apps.calls.catalog import ensure_app

    environment = ensure_app(options.app).environments.get(sandbox=options.test)
    print(keys.create_key(environment.id, sandbox=options.test))


def revoke_key(options: Namespace) -> None:
    open_database()
    from accounts import keys

    if not keys.revoke_key(options.key):
        raise Failure("There is no such key.")
    print("Revoked. Running servers refuse it within 5 seconds.")


def link(options: Namespace) -> None:
    open_database()
    print(sign_in_link(options.port))


def rebuild(options: Namespace) -> None:
    open_database()
    from dialogue_apps.calls.catalog import find_environment
    from learning import updating
    from monitoring.rollups import folding

    environment = find_environment(options.app, sandbox=options.test)
    updating.rebuild(environment)
    folding.recount(environment.id)
    while folding.fold(environment):
        pass
    print(f"Learned again from {count(environment.settled, 'settled call')}.")


def _report(app: str, number: int, is_new: bool, options: Namespace) -> None:
    if options.json:
        print(json.dumps({"app": app, "version": number, "changed": is_new}))
    else:
        print(
            f"Published {app}, version {number}."
            if is_new
            else f"{app} is unchanged, at version {number}."
        )
