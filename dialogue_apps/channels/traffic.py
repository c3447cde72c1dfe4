"""This process's traffic, for Prometheus. No label's value comes from a request."""

from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

REGISTRY = CollectorRegistry()
OPEN_STREAMS = Gauge("callwise_open_streams", "Calls on a WebSocket.", registry=REGISTRY)
MICRO_TURNS = Counter("callwise_micro_turns", "Partial results received.", registry=REGISTRY)
_REQUESTS = Histogram(
    "callwise_request_seconds",
    "How long the call API took to answer.",
    ["operation", "status"],
    buckets=(0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
    registry=REGISTRY,
)


@cache
def requests(operation: str, status: int) -> Histogram:
    """Cached, since looking labels up takes longer than counting."""
    return _REQUESTS.labels(operation, status)
