import { byId } from "./page.js";

byId("copy")?.addEventListener("click", async ({ target }) => {
  byId("link").select();
  try {
    await navigator.clipboard.writeText(byId("link").value);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Press Ctrl+C"; // The clipboard needs an https address.
  }
});

byId("close")?.addEventListener("submit", (event) => {
  if (!confirm("Close this study for good? Dialogues under way can still finish.")) event.preventDefault();
});
