"""One round of learning for one environment. Two workers may run it at once, or die in it."""

import time
from functools import partial

from django.db import transaction
from django.db.models import F, OuterRef, Q, Subquery, Sum

from callwise_client.policy import Policy, split_arm
from dialogue_apps.calls import controls, history
from dialogue_apps.calls.callbacks import reward_no_callback
from dialogue_apps.calls.catalog import load_policy
from dialogue_apps.calls.models import Environment
from dialogue_apps.calls.settling import settle, usual_reward_delay
from dialogue_apps.calls.sweeping import sweep
from dialogue_apps.flow.format import Flow
from dialogue_apps.flow.settings import CommonSettings
from dialogue_apps.flow.variants import arms_of
from learning import batches
from learning.digests import Digest, Recipe
from learning.learner import Harm, Lesson
from learning.models import Batch, Update
from learning.scheduler_updating import update_scheduler

_REST_RATIO = 10
"""After an update, a long history rests this many times as long as the update took."""
_LONGEST_REST = 60


def environments_with_work() -> list[int]:
    """Those with calls to sweep, settle or read, or with results that are out of date."""
    own = Batch.objects.filter(environment=OuterRef("id")).values("environment")
    behind = Environment.objects.annotate(
        evidence=Subquery(own.annotate(total=Sum("revision")).values("total"))
    ).filter(
        Q(evidence__gt=F("update__evidence"))
        | Q(settled__gt=0, instructions__gt=F("update__instructions"))
    )
    return sorted({*history.environments_in_progress(), *behind.values_list("id", flat=True)})


def update(environment: Environment, now: float) -> None:
    settings = environment.app.settings()
    sweep(environment, now)
    wait = settings.learning.wait
    wait = usual_reward_delay(environment) if wait is None else wait
    if "no_callback" in settings.rewards:
        wait = max(wait, reward_no_callback(environment, settings.learning.callback_window, now))
    settle(environment.id, wait, now)
    last = Update.objects.defer("results").get_or_create(environment=environment)[0]
    if now < last.finished_at + min(_REST_RATIO * last.seconds, _LONGEST_REST):
        return
    recipe = recipe_of(environment)
    batches.refresh(environment.id, recipe)
    evidence = Batch.objects.filter(environment=environment).aggregate(n=Sum("revision"))["n"]
    if evidence and (evidence, environment.instructions) != (last.evidence, last.instructions):
        _learn(environment, recipe)
        update_scheduler(environment)


def rebuild(environment: Environment) -> None:
    """Learns everything again from the call log."""
    history.mark_all_unread(environment.id)
    recipe = recipe_of(environment)
    batches.refresh(environment.id, recipe)
    _learn(environment, recipe)
    update_scheduler(environment, now=True)


def recipe_of(environment: Environment) -> Recipe:
    kpis = tuple(environment.app.settings().guardrails)
    return Recipe(kpis, controls.standing_orders(environment.id).excluded)


def _learn(environment: Environment, recipe: Recipe) -> None:
    started, evidence, digests = time.monotonic(), 0, {}
    rows = Batch.objects.filter(environment=environment, revision__gt=0).order_by("number")
    for number, revision, digest in rows.values_list("number", "revision", "digest"):
        evidence += revision
        digests[number] = Digest.from_bytes(bytes(digest))
    load = partial(batches.load_episodes, environment.id)
    settings = environment.app.settings()
    lesson = Lesson(digests, load, settings, recipe)
    policy, results = lesson.policy(), lesson.results()
    harms = list(lesson.harms(Policy(policy)))
    if harms:
        generation = load_policy(environment.snapshot_id).generation
        harms = [harm for harm in harms if _is_current(harm, settings, generation)]
    with transaction.atomic():
        Update.objects.get_or_create(environment=environment)
        if Update.objects.filter(environment=environment, evidence__lte=evidence).update(
            evidence=evidence,
            instructions=environment.instructions,
            results=results.model_dump_json(),
            finished_at=time.time(),
            seconds=time.monotonic() - started,
        ):
            controls.publish_learned(environment.id, policy)
            for point, arm, _, reason in harms:
                controls.pause_for_safety(environment.id, point, split_arm(arm)[0], reason)


def _is_current(harm: Harm, settings: CommonSettings, generation: int) -> bool:
    """Calls that settle late may be about wording that has since been edited."""
    if not isinstance(settings, Flow):
        return True
    arms = list(arms_of(settings, generation).get(harm.point, ()))
    return harm.arm in arms and arms[0] == harm.default
