// A test call, through the same API that production systems use.
const byId = (id) => document.getElementById(id);
const { api, tokenUrl, csrf } = byId("chat").dataset;
const [transcript, form, start, hangUp] = ["transcript", "turn", "start-call", "hang-up"].map(byId);
let token, call, turn, isBusy;

function add(kind, text) {
  const line = transcript.appendChild(document.createElement("p"));
  line.className = kind;
  line.textContent = text;
  transcript.scrollTop = transcript.scrollHeight;
}

async function post(path, body) {
  const response = await fetch(api + path, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    keepalive: true,
  });
  const answer = await response.json();
  if (response.ok) return answer;
  if (response.status === 401 || answer.error.code === "call_ended") setCall(null);
  throw new Error(answer.error.message);
}

function setCall(id) {
  call = id;
  form.hidden = hangUp.hidden = !id;
  start.hidden = Boolean(id);
  (id ? form.elements.text : start).focus();
}

function show(answer) {
  if (answer.say) add("app", answer.say);
  if (answer.transfer) add("note", `Transferred to ${answer.transfer}`);
  else if (answer.ended) add("note", answer.outcome ? `Call ended: ${answer.outcome}` : "Call ended");
  setCall(answer.ended ? null : answer.id);
  transcript.scrollTop = transcript.scrollHeight;
}

function oneAtATime(action) {
  return async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    try {
      await action();
    } catch (error) {
      add("note", error instanceof TypeError ? "The server is not answering. Try again." : error.message);
    }
    isBusy = false;
  };
}

async function startCall() {
  const response = await fetch(tokenUrl, { method: "POST", headers: { "X-CSRFToken": csrf } });
  if (response.redirected || !response.ok) return location.reload(); // The sign-in has expired.
  ({ token } = await response.json());
  turn = 0;
  transcript.replaceChildren();
  show(await post("calls", {}));
}

async function takeTurn(text) {
  const answer = await post(`calls/${call}/turns`, { turn: turn + 1, ...(text ? { text } : { silence: true }) });
  turn += 1;
  if (text) form.reset();
  add(text ? "caller" : "note", text || "You said nothing");
  show(answer);
}

const endCall = async () => show(await post(`calls/${call}/end`, {}));
const sendTyped = () => form.elements.text.value.trim() && takeTurn(form.elements.text.value.trim());

start.addEventListener("click", oneAtATime(startCall));
hangUp.addEventListener("click", oneAtATime(endCall));
form.addEventListener("submit", oneAtATime(sendTyped));
byId("stay-silent").addEventListener("click", oneAtATime(() => takeTurn("")));
addEventListener("pagehide", () => call && endCall());
