"""A voice client for tests, over the in-process WebSocket."""

from contextlib import contextmanager


class Stream:
    def __init__(self, socket):
        self.socket, self.turn = socket, 0

    def send(self, kind, **fields):
        self.socket.send_json({"type": kind, **fields})

    def receive(self):
        message = self.socket.receive_json()
        if message["type"] == "speak":
            self.turn = message["turn"]
        return message

    def until(self, kind):
        while (message := self.receive())["type"] != kind:
            assert message["type"] != "error", message
        return message

    def partial(self, text, **fields):
        self.send("partial", turn=self.turn, text=text, **fields)
        return self.receive()

    def say(self, text):
        """Word by word, once the prompt is over. The client ends the turn."""
        self.send("played", turn=self.turn)
        words = text.split()
        for count in range(1, len(words) + 1):
            self.send("partial", turn=self.turn, text=" ".join(words[:count]))
        self.send("end_of_turn", turn=self.turn)
        return self.until("speak")


@contextmanager
def streaming(app, call="c", **start):
    path = f"/api/v1/apps/{app.name}/calls/{call}/stream"
    with app.http.websocket_connect(path) as socket:
        stream = Stream(socket)
        stream.send("start", **{"key": app.key, **start})
        stream.first = stream.receive()
        yield stream
