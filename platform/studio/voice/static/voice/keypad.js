// A telephone keypad. The server takes a whole entry, so keys gather until it is plainly complete.
import { byId } from "./page.js";

const LONGEST_ENTRY = 100;

export function attachKeypad(currentCall, onSent) {
  const [keypad, toggle, entry] = ["keypad", "show-keypad", "entry"].map(byId);

  function send() {
    if (!entry.value) return;
    currentCall().press(entry.value);
    onSent(entry.value);
    entry.value = "";
  }

  function press(key) {
    const { keys = [], length = LONGEST_ENTRY } = currentCall().expect;
    if (key === "#" && entry.value) return send();
    entry.value += key;
    const fitting = keys.filter((wanted) => wanted.startsWith(entry.value));
    const isOnlyChoice = fitting.length === 1 && fitting[0] === entry.value && length === LONGEST_ENTRY;
    if (isOnlyChoice || entry.value.length >= length) send();
    else currentCall().holdFloor();
  }

  toggle.addEventListener("click", () => {
    keypad.hidden = !keypad.hidden;
    toggle.ariaExpanded = String(!keypad.hidden);
  });
  for (const button of keypad.querySelectorAll(".key")) button.addEventListener("click", () => press(button.textContent));
  byId("send-keys").addEventListener("click", send);
  byId("clear-keys").addEventListener("click", () => (entry.value = ""));
}
