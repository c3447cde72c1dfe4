"""Back ends for a call that is held in memory."""

from collections.abc import Mapping

from dialogue_apps.engine.conversation import CallBackend
from dialogue_apps.engine.inputs import BackendResult
from dialogue_apps.engine.outputs import BackendRequest
from dialogue_apps.examples.planner import Entries, serve
from dialogue_apps.flow.format import Backend


class OfflineBackends:
    """The examples' own run on `entries`. Any other is left to `others`, or gives its `sample`."""

    def __init__(
        self,
        backends: Mapping[str, Backend],
        entries: Entries | None = None,
        others: CallBackend | None = None,
    ) -> None:
        self._backends, self._others = backends, others
        self.entries = entries or {}

    def __call__(self, request: BackendRequest, at: float) -> BackendResult:
        backend = self._backends[request.backend]
        if backend.is_example:
            result, self.entries = serve(request, self.entries, at)
            return result
        return self._others(request, at) if self._others else BackendResult(at, backend.sample)
