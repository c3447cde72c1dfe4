// Shows what the Scheduler decides, as it happens.
import { byId, element } from "./page.js";

const UNDERSTOOD = {
  nothing: "nothing understood",
  part: "part of an answer",
  enough: "enough to answer",
  objection: "would be refused",
  dictating: "in the middle of a number",
  open: "cannot tell",
};
const REASONS = {
  silence: "the wait was over",
  ceiling: "the longest allowed silence was over",
  answered: "the words were enough",
  objection: "it interrupted, to object",
  lost: "it interrupted, having understood nothing",
  limit: "the turn was too long",
  client: "you ended the turn",
  timeout: "nothing was said",
};
const MOST_ROWS = 300;

const [list, label, gauge, average] = ["decisions", "countdown", "gauge", "latency"].map(byId);
const milliseconds = (seconds) => `${Math.round(1000 * seconds).toLocaleString("en")}\u00a0ms`;
let frame;

export function showDecisions(call) {
  const latencies = [];
  let last; // The latest WAIT. The same words are announced again when the typing stops.
  list.replaceChildren();
  average.textContent = "–";
  rest("Waiting for words");

  call.on("wait", ({ understood, seconds }) => {
    if (last?.text === call.said) last.row.remove();
    const detail = [element("span", `kind ${understood}`, UNDERSTOOD[understood] ?? understood), ` up to ${milliseconds(seconds)}`];
    last = { text: call.said, row: add("WAIT", `“${call.said}”`, ...detail) };
    if (!call.isHolding) countDown(seconds);
  });
  call.on("floor", () => call.isHolding && rest("Your typing holds the floor"));
  call.on("repeat", ({ say }) => add("REPEAT", `“${say}”`, "it was unsure of this word"));
  call.on("stop", () => add("STOP", "The prompt was cut short", "you barged in"));
  call.on("speak", ({ say, reason, waited, isResumed }) => {
    last = null;
    rest("Waiting for words");
    if (isResumed) return;
    const isTimed = waited !== undefined && reason !== "client";
    const why = reason ? (REASONS[reason] ?? reason) : "it opened the call";
    add("SPEAK", say, why, ...(isTimed ? [", after ", element("strong", "", milliseconds(waited))] : []));
    if (!isTimed) return;
    latencies.push(waited);
    average.textContent = milliseconds(latencies.reduce((sum, latency) => sum + latency) / latencies.length);
  });
  call.on("dropped", () => rest("Reconnecting"));
  call.on("closed", () => rest("The call is over"));
}

function add(action, text, ...detail) {
  const body = element("div", "", element("p", "", text), element("p", "muted", ...detail));
  const row = list.appendChild(element("li", action.toLowerCase(), element("span", "action", action), body));
  if (list.childElementCount > MOST_ROWS) list.firstElementChild.remove();
  list.scrollTop = list.scrollHeight;
  return row;
}

function countDown(seconds) {
  const due = performance.now() + 1000 * seconds;
  cancelAnimationFrame(frame);
  (function draw() {
    const left = Math.max(due - performance.now(), 0) / 1000;
    label.textContent = `Speaks in ${left.toFixed(1)} s, unless you go on`;
    gauge.style.scale = `${left && left / seconds} 1`;
    if (left) frame = requestAnimationFrame(draw);
  })();
}

function rest(text) {
  cancelAnimationFrame(frame);
  label.textContent = text;
  gauge.style.scale = "0 1";
}
