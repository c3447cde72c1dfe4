"""A call held in memory, for terminals, simulators and tests."""

from collections.abc import Callable

from callwise_client.policy import Policy
from dialogue_apps.engine.inputs import BackendResult, Input
from dialogue_apps.engine.outputs import BackendRequest, Event, Step
from dialogue_apps.engine.state import State
from dialogue_apps.engine.step import Program, step

CallBackend = Callable[[BackendRequest, float], BackendResult]


class Conversation:
    def __init__(
        self,
        program: Program,
        policy: Policy,
        seed: str,
        at: float,
        call_backend: CallBackend,
    ) -> None:
        self.program = program
        self.policy = policy
        self.state = State(seed, at, at)
        self.log: list[tuple[float, list[Event]]] = []
        self.call_backend = call_backend

    def send(self, given: Input) -> Step:
        result = step(self.program, self.state, given, self.policy)
        while result.request:
            answer = self.call_backend(result.request, result.state.at)
            result = step(self.program, result.state, answer, self.policy).after(result)
        self.state = result.state
        self.log.append((self.state.at, result.events))
        return result
