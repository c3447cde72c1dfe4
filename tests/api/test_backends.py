import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dialogue_apps.calls import exchange
from dialogue_apps.calls.backends import Backends
from tests.served import Served
from tests.services import free_port


def booking(server, url, options=""):
    app = server.hosted(f"""
        variables: {{people: number, reference: text}}
        backends:
          crm: {{url: "{url}/book", {options}}}
        modules:
          a: {{ask: How many?, into: people, next: b}}
          b:
            say: Booking.
            call: crm
            send: {{people: "{{{{ people }}}}"}}
            save: {{reference: booking.id}}
            next: c
            on_fail: d
          c: {{say: "Booked {{{{ reference }}}}.", end: true}}
          d: {{say: It failed., end: true}}
    """)
    app.post("calls", id="1")
    return app


def book(app, call=1):
    return app.post(f"calls/{call}/turns", turn=1, text="four")["say"]


@pytest.fixture
def crm(backend):
    backend.answer = b'{"booking": {"id": "X1"}}'
    return backend


def test_a_back_end_is_called_once_with_an_idempotency_key(server, crm, monkeypatch):
    monkeypatch.setenv("CALLWISE_BACKEND_CRM", "Bearer sesame")
    app = booking(server, crm.url, "secret_headers: {Authorization: CRM}")
    assert [book(app), book(app)] == ["Booking. Booked X1."] * 2
    app.post("calls", id="2")
    book(app, 2)
    first, second = crm.requests
    assert (first.body, first.headers["Authorization"]) == ({"people": 4}, "Bearer sesame")
    assert first.headers["Idempotency-Key"] != second.headers["Idempotency-Key"]
    assert "Cookie" not in second.headers


def test_a_read_only_back_end_takes_its_fields_in_the_query(server, crm):
    assert book(booking(server, crm.url, "method: GET, read_only: true")) == "Booking. Booked X1."
    assert crm.requests[0].path == "/book?people=4"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"status": 500}, "status 500"),
        ({"status": 302}, "status 302"),
        ({"answer": b"<html>"}, "no 'booking.id'"),
        ({"answer": b" " * 300_000}, "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_answer_takes_the_failure_path(server, crm, change, cause):
    vars(crm).update(change)
    app = booking(server, crm.url)
    assert book(app) == "Booking. It failed."
    assert cause in app.events("backend_failed")[0]["cause"]


def test_so_do_no_answer_no_server_and_no_secret(server, crm):
    crm.go.clear()
    app = booking(server, crm.url, "timeout: 0.2")
    assert book(app) == "Booking. It failed."
    for call, url, options in (
        (2, f"http://127.0.0.1:{free_port()}", ""),
        (3, crm.url, "secret_headers: {Authorization: UNSET}"),
    ):
        booking(server, url, options).post("calls", id=call)
        assert book(app, call) == "Booking. It failed."
    causes = [event["cause"] for event in app.events("backend_failed")]
    assert [
        word in cause for word, cause in zip(["0.2", "Connect", "UNSET"], causes, strict=True)
    ] == [True] * 3


def test_the_intent_is_committed_first_and_a_retry_elsewhere_waits(server, crm):
    crm.go.clear()
    app = booking(server, crm.url, "timeout: 30")
    with Served.start() as second, ThreadPoolExecutor() as pool:
        original = pool.submit(book, app)
        assert crm.received.wait(30)
        assert len(app.events("backend_requested")) == 1
        retry = pool.submit(book, app.through(second))
        assert app.post("calls", id="2")["say"] == "How many?"  # Other calls go on meanwhile.
        time.sleep(0.3)
        crm.go.set()
        assert original.result() == retry.result() == "Booking. Booked X1."
    assert len(crm.requests) == 1


def test_a_result_lost_with_its_server_takes_the_failure_path(server, crm, monkeypatch):
    async def die(*_):
        raise RuntimeError("killed")

    monkeypatch.setattr(exchange, "_COMMIT_ALLOWANCE", 0)
    app = booking(server, crm.url, "timeout: 0.2")
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(Backends, "call", die)
        book(app)
    assert [book(app), book(app)] == ["Booking. It failed."] * 2
    assert crm.requests == []
