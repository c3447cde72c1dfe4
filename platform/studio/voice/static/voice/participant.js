// A study's dialogue. Leaving the page does not hang up, so that a reload resumes the call.
import { byId, post } from "./page.js";
import { isListening, setUpPhone } from "./phone.js";

const { ticketUrl, typedUrl } = byId("task").dataset;
let marked;

async function getTicket() {
  const response = await post(ticketUrl);
  return response.ok ? response.json() : location.reload(); // The study has moved on.
}

function markTyped() {
  marked ??= post(typedUrl).catch(() => (marked = null));
}

function onCall(call) {
  if (!isListening()) markTyped();
  call.on("typed", markTyped);
  call.on("closed", async (problem) => {
    byId("start").textContent = "Resume the dialogue";
    if (problem) return;
    byId("start").hidden = true;
    await marked;
    byId("continue").hidden = false;
    byId("continue").focus();
  });
}

setUpPhone(getTicket, onCall);
