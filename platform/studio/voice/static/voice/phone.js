// The part of the page that a caller sees: the transcript and the controls.
import { Call } from "./call.js";
import { attachKeypad } from "./keypad.js";
import { Microphone } from "./microphone.js";
import { byId, element } from "./page.js";

const [phone, transcript, status, notice] = ["phone", "transcript", "status", "notice"].map(byId);
const [start, hangUp, controls, box] = ["start", "hang-up", "controls", "words"].map(byId);
const options = Object.fromEntries(["listens", "speaks", "headphones"].map((name) => [name, byId(name)]));
let call, draft, unheard, isConnected;

export const isListening = () => options.listens.checked;

// `getTicket` gives the call's address, key and any strategy; `onCall` may listen to the call.
export function setUpPhone(getTicket, onCall) {
  restoreOptions();
  new ResizeObserver(() => (transcript.scrollTop = transcript.scrollHeight)).observe(transcript);
  attachKeypad(() => call, (digits) => add("caller", `Pressed ${digits}`));
  box.form.addEventListener("submit", (event) => event.preventDefault());
  hangUp.addEventListener("click", () => {
    hangUp.disabled = true;
    call.hangUp();
  });
  start.addEventListener("click", async () => {
    start.disabled = true;
    try {
      const ticket = await getTicket();
      if (ticket) onCall(begin(ticket), ticket);
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      tell("The server is not answering. Try again.");
    } finally {
      start.disabled = false;
    }
  });
  start.disabled = false;
}

function begin(ticket) {
  call?.hangUp(); // Its last prompt may still be playing.
  call = new Call(ticket, { language: phone.dataset.language, strategy: ticket.strategy, box });
  transcript.replaceChildren();
  [draft, box.value, isConnected] = [null, "", false];
  tell("");
  showControls(true);
  showStatus("waiting", "Connecting…");
  call.on("speak", showReply);
  call.on("words", showDraft);
  call.on("wait", () => unheard?.remove());
  call.on("repeat", ({ say }) => add("app aside", `${say}…`));
  call.on("stop", () => call.isAudible && [...transcript.querySelectorAll(".app")].at(-1)?.classList.add("interrupted"));
  call.on("floor", showFloor);
  call.on("notice", (text) => notice.hidden && tell(text));
  call.on("unheard", () => {
    for (const line of [unheard, draft]) line?.remove();
    draft = null;
    unheard = add("note", "That came too soon to be heard. Please say it again.");
  });
  call.on("deaf", (problem) => {
    options.listens.checked = false;
    tell(problem);
    showFloor();
  });
  call.on("dropped", () => {
    [isConnected, box.readOnly] = [false, true];
    showStatus("waiting", "Reconnecting…");
  });
  call.on("closed", showEnd);
  configure();
  return call;
}

function showReply(reply) {
  [isConnected, box.readOnly] = [true, false];
  unheard?.remove();
  if (reply.heard) showDraft(reply.heard);
  if (reply.heard) draft.classList.remove("draft");
  else draft?.remove();
  draft = null;
  if (reply.reason === "again") return void add("note", "You talked over the question, so it is asked again.");
  if (reply.isResumed) return void add("note", "Reconnected. Anything unanswered must be said again.");
  if (reply.reason === "timeout") add("note", "Nothing was said");
  if (reply.say) add("app", reply.say);
  if (reply.transfer) add("note", `Transferred to ${reply.transfer}`);
}

function showDraft(text) {
  draft ??= add("caller draft", "");
  draft.textContent = text;
  draft.hidden = !text;
  transcript.scrollTop = transcript.scrollHeight;
}

function showFloor() {
  if (!isConnected) return;
  if (call.isPlaying) showStatus("speaking", "Speaking");
  else showStatus("listening", isListening() ? "Listening" : "Your turn");
}

function showEnd(problem) {
  isConnected = false;
  if (problem) tell(problem);
  add("note", "Call ended");
  showStatus("", "Call ended");
  showControls(false);
}

function showControls(isOn) {
  controls.hidden = hangUp.hidden = !isOn;
  start.hidden = isOn;
  hangUp.disabled = false;
  box.readOnly = true;
  // On a phone, focus would cover the page with a keyboard that a speaker does not need.
  if (!isOn) start.focus();
  else (isListening() ? transcript : box).focus();
}

function showStatus(state, text) {
  status.dataset.state = state;
  status.textContent = text;
}

function tell(text) {
  notice.textContent = text;
  notice.hidden = !text;
}

function add(kind, text) {
  const line = transcript.appendChild(element("p", kind, text));
  transcript.scrollTop = transcript.scrollHeight;
  return line;
}

function configure() {
  call?.configure(Object.fromEntries(Object.entries(options).map(([name, option]) => [name, option.checked])));
  showFloor();
}

// A study's five dialogues are five pages, and should all be held under the same conditions.
function restoreOptions() {
  for (const [name, option] of Object.entries(options)) {
    option.checked = JSON.parse(sessionStorage.getItem(`callwise.${name}`)) ?? option.checked;
    option.addEventListener("change", () => {
      sessionStorage.setItem(`callwise.${name}`, option.checked);
      configure();
    });
  }
  if (Microphone.isSupported && isSecureContext) return;
  Object.assign(options.listens, { checked: false, disabled: true });
  tell(`${Microphone.isSupported ? "The microphone needs an https address" : "This browser has no speech recognition"}, so type instead.`);
}
