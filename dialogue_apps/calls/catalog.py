"""Creating apps, and publishing their versions and policies."""

import orjson
from django.db import transaction
from django.db.models import F, Max
from pydantic import TypeAdapter, ValidationError

from callwise_client.policy import Policy
from callwise_client.turn_taking.policy import SchedulerPolicy
from dialogue_apps.calls.models import App, Environment, Generation, Snapshot, Version
from dialogue_apps.engine.outputs import Refused
from dialogue_apps.flow.fields import AppName
from dialogue_apps.flow.problems import suggestion
from dialogue_apps.flow.settings import CommonSettings


def find_environment(name: str, *, sandbox: bool) -> Environment:
    found = (
        Environment.objects.select_related("app").filter(app__name=name, sandbox=sandbox).first()
    )
    if found is None:
        hint = suggestion(name, App.objects.values_list("name", flat=True))
        raise Refused("unknown_app", f"There is no app '{name}'.{hint}")
    return found


@transaction.atomic
def ensure_app(name: str) -> App:
    try:
        name = TypeAdapter(AppName).validate_python(name)
    except ValidationError:
        message = f"'{name}' cannot name an app. Use up to 64 plain letters, digits, '_' and '-'."
        raise Refused("invalid_request", message) from None
    app, created = App.objects.select_for_update().get_or_create(name=name)
    if created:
        Environment.objects.bulk_create(Environment(app=app, sandbox=s) for s in (False, True))
    return app


@transaction.atomic
def publish_version(
    name: str,
    settings: CommonSettings,
    source: bytes,
    intent_model: bytes | None = None,
    replacing: int | None = None,
) -> tuple[Version, bool]:
    """The version that new calls now start on, and whether it is new.

    `replacing` is the number of the version that was edited, which must still be current.
    """
    app, hosted = ensure_app(name), intent_model is not None
    if replacing is not None:
        check_current(app, replacing)
    if app.version and app.version.hosted and not hosted:
        raise Refused("hosted_app", f"'{name}' is hosted: its settings are in its flow.")
    was_external = not (app.version and app.version.hosted)
    if hosted and was_external and app.environments.filter(offers__isnull=False).exists():
        message = f"'{name}' is an external app with calls of its own. Give the flow another name."
        raise Refused("external_app", message)
    if app.version and bytes(app.version.source) == source:
        return app.version, False
    app.version = app.versions.create(
        number=(app.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
        hosted=hosted,
        source=source,
        document=settings.model_dump_json(exclude_unset=True),
        intent_model=intent_model,
    )
    app.save(update_fields=["version"])
    app.environments.update(instructions=F("instructions") + 1)
    return app.version, True


def check_current(app: App, number: int) -> None:
    if app.version and app.version.number != number:
        message = (
            f"The flow is now at version {app.version.number}, not {number}, so nothing was "
            "published. Reload the page and try again."
        )
        raise Refused("version_changed", message)


def load_policy(snapshot_id: int | None) -> Policy:
    if snapshot_id is None:
        return Policy()
    return Policy(orjson.loads(Snapshot.objects.get(id=snapshot_id).policy))


def load_scheduler_policy(environment_id: int, generation: int) -> SchedulerPolicy:
    if not generation:
        return SchedulerPolicy()
    stored = Generation.objects.get(environment_id=environment_id, number=generation)
    return SchedulerPolicy(orjson.loads(stored.policy))
