"""Moves a call through modules until it needs the caller or a back end, or ends."""

from dialogue_apps.engine.asking import Asker
from dialogue_apps.engine.backends import build_request, read_result
from dialogue_apps.engine.inputs import BackendResult
from dialogue_apps.engine.ledger import Ledger
from dialogue_apps.engine.script import Script
from dialogue_apps.engine.speaker import Speaker
from dialogue_apps.engine.state import Ending, Prompt
from dialogue_apps.flow.check.paths import STEP_BUDGET
from dialogue_apps.flow.expressions import ExpressionError, condition, template
from dialogue_apps.flow.stack import descend, resume
from dialogue_apps.flow.variants import Exit, Variant


class Walker:
    def __init__(self, script: Script, ledger: Ledger) -> None:
        self.script = script
        self.flow = script.flow
        self.ledger = ledger
        self.state = ledger.state
        self.speaker = Speaker(script, ledger)

    def leave(self, way_out: Exit | None) -> None:
        self.state.question = None
        for _ in range(STEP_BUDGET):
            if way_out is None:
                return
            way_out = self._enter(way_out)
        if way_out is not None:
            raise ExpressionError(f"The call passed {STEP_BUDGET} modules without a turn.")

    def fail(self, variant: Variant) -> None:
        """Takes the module's failure path, or the flow's, or else ends the call."""
        way_out = next((way for way in variant.exits if way.field == ("on_fail",)), None)
        if way_out:
            self.leave(way_out)
        else:
            self.give_up("gave_up")

    def give_up(self, reason: Ending) -> None:
        try:
            self.speaker.say_built_in(None, "give_up")
        except ExpressionError as error:
            self.ledger.log("fault", module=self.state.module, cause=str(error))
        self.ledger.mark(self.state.outcome or "failed")
        self.ledger.end(reason)

    def recover(self, error: ExpressionError) -> None:
        """After a template has failed: the flow's failure path once, and then the end."""
        self.ledger.log("fault", module=self.state.module, cause=str(error))
        if self.state.faulted or not self.flow.defaults.on_fail:
            self.give_up("gave_up")
            return
        self.state.faulted = True
        try:
            self.leave(Exit(("on_fail",), self.flow.defaults.on_fail, flow_wide=True))
        except ExpressionError as again:
            self.recover(again)

    def take_result(self, result: BackendResult) -> None:
        variant, failure = self.script.waiting_variant(self.state), result.failure
        if failure is None:
            try:
                self.state.variables = self.state.variables | read_result(variant, result.data)
            except ValueError as error:
                failure = str(error)
        if failure is None:
            self.ledger.log("backend_answered", backend=variant.does.call)
            self.leave(Exit(("next",), variant.does.next))
        else:
            self.ledger.log("backend_failed", backend=variant.does.call, cause=failure)
            self.fail(variant)

    def _enter(self, way_in: Exit) -> Exit | None:
        state, name = self.state, way_in.target
        if name is None:
            name, state.stack = resume(state.stack)
        if name is None:
            raise ExpressionError("The call has nowhere to go.")
        if way_in.flow_wide or name not in self.script.returning:
            state.stack = ()
        self.ledger.log("module_entered", module=name, via=".".join(map(str, way_in.field)))
        state.module = name
        variant = self._choose(name)
        self._arrive(variant)
        return self._act(variant)

    def _choose(self, name: str) -> Variant:
        module, options = self.flow.modules[name], self.script.variants[name]
        if not module.alternatives:
            return options[0]
        self.ledger.check_exclusion()
        values = self.ledger.values()
        eligible = {
            variant.alternative or "": variant.revision
            for variant in options
            if variant.when is None or condition(variant.when).holds(values)
        }
        context = {
            variable: values[variable]
            for variable in module.context
            if variable not in self.state.tainted
        }
        choice = self.ledger.choose(name, eligible, context, fresh=module.fresh)
        return self.script.variant(name, choice.alternative)

    def _arrive(self, variant: Variant) -> None:
        does = variant.does
        for name, source in does.set.items():
            self._assign(name, source)
        if does.set:
            self.ledger.check_exclusion()
        audio = None if does.ask else does.audio
        if does.say or audio:
            self.speaker.say(variant, does.say or "", audio=audio)
        if does.reward:
            self.ledger.reward(does.reward, self.flow.rewards[does.reward])
        if outcome := does.outcome or ("transferred" if does.transfer else None):
            self.ledger.mark(outcome)
        if does.completes_task:
            self.ledger.log("task_completed", module=variant.module)
        if does.objection:
            self.ledger.log("objection_raised", module=variant.module)

    def _assign(self, name: str, source: str | None) -> None:
        parsed = template(source or "", self.flow.language)
        if parsed.reads & self.state.tainted:
            self.state.tainted |= {name}
        try:
            value = self.flow.variables[name].accept(
                source and parsed.evaluate(self.ledger.values())
            )
        except ValueError as error:
            raise ExpressionError(f"Cannot set '{name}'. {error}") from None
        self.state.variables = self.state.variables | {name: value}

    def _act(self, variant: Variant) -> Exit | None:
        does, step = variant.does, self.ledger.step
        if variant.waits:
            self.ledger.check_exclusion()
            asker = Asker(self.speaker, variant)
            asker.ask(asker.question({}))
        elif does.call:
            step.request = build_request(variant, self.ledger.values())
            self.ledger.log("backend_requested", backend=does.call)
        elif does.transfer:
            step.transfer = Prompt(*self.speaker.render(does.transfer, {}))
            self.ledger.log("call_transferred", to=step.transfer.loggable)
            self.ledger.end("completed")
        elif does.end:
            self.ledger.end("completed")
        elif does.run:
            self.state.stack = descend(self.state.stack, variant)
            return Exit(("run",), None)
        else:
            for position, case in enumerate(does.branch):
                if condition(case.when).holds(self.ledger.values()):
                    return Exit(("branch", position), case.next)
            return Exit(("next",), does.next)
        return None
