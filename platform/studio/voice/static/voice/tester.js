// The voice client's page: a call in the sandbox, with the Scheduler's decisions beside it.
import { showDecisions } from "./decisions.js";
import { byId, element, post } from "./page.js";
import { setUpPhone } from "./phone.js";

const [setup, strategy, scenario, diary, drawn] = ["setup", "strategy", "scenario", "diary", "drawn"].map(byId);
let current, latestLook;

async function getTicket() {
  const response = await post(setup.dataset.url, { scenario: scenario?.value ?? "" });
  if (response.redirected || !response.ok) return location.reload(); // The sign-in has expired.
  return { ...(await response.json()), strategy: strategy?.value || undefined };
}

function onCall(call, ticket) {
  current = call;
  setup.disabled = true;
  drawn.textContent = "–";
  showDecisions(call);
  call.on("speak", () => showProgress(ticket));
  call.on("closed", () => (setup.disabled = false));
}

async function showProgress(ticket) {
  const look = (latestLook = fetch(ticket.progress).then((response) => response.json()).catch(() => null));
  const progress = await look;
  if (!progress || look !== latestLook) return;
  drawn.replaceChildren(progress.strategy, " ", element("small", "", ticket.strategy ? "chosen" : strategy ? "drawn" : ""));
  if (!diary) return;
  const before = new Set(Array.from(diary.children, (row) => row.textContent));
  const rows = progress.diary.map(({ name, when }) => element("li", "", element("strong", "", name), element("span", "muted", when)));
  for (const row of rows) row.classList.toggle("changed", !before.has(row.textContent));
  diary.replaceChildren(...rows);
}

function showScenario() {
  for (const steps of document.querySelectorAll("[data-scenario]")) steps.hidden = steps.dataset.scenario !== scenario.value;
}

setUpPhone(getTicket, onCall);
scenario?.addEventListener("change", showScenario);
if (scenario) showScenario();
addEventListener("pagehide", () => current?.hangUp());
