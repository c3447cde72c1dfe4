// A call's WebSocket. When it drops, it connects again and the server resumes the call.
const [ENDED, REFUSED] = [1000, 1008];
const RETRY_DELAYS = [250, 500, 1000, 2000, 4000, ...Array(10).fill(5000)];

export class Line {
  #url; #start; #on; #socket; #refusal;
  #failures = 0;
  #isHangingUp = false;

  // `on` has message(message), dropped() and closed(problem).
  constructor(path, start, on) {
    this.#url = new URL(path, location.href.replace(/^http/, "ws"));
    [this.#start, this.#on] = [start, on];
    this.#connect();
  }

  send(type, fields) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify({ type, ...fields }));
  }

  // If the socket is down, the server is told once it is back.
  hangUp() {
    this.#isHangingUp = true;
    this.send("hang_up");
  }

  #connect() {
    this.#refusal = null;
    this.#socket = new WebSocket(this.#url);
    this.#socket.onopen = () => {
      this.send("start", this.#start);
      if (this.#isHangingUp) this.send("hang_up");
    };
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      this.#refusal = message.error;
      if (message.type === "speak") this.#failures = 0;
      if (!this.#isHangingUp) this.#on.message(message);
    };
    this.#socket.onclose = ({ code }) => this.#closed(code);
  }

  #closed(code) {
    if (code === ENDED || this.#refusal?.code === "call_ended") return this.#on.closed();
    if (code === REFUSED) return this.#on.closed(this.#refusal?.message ?? "The server refused the call.");
    const delay = RETRY_DELAYS[this.#failures++];
    if (!delay) return this.#on.closed("The connection was lost.");
    this.#on.dropped();
    setTimeout(() => this.#connect(), delay);
  }
}
