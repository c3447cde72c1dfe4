// New filters start again from the newest call.
document.querySelector("#filters [name=before]")?.remove();

// All the rows share one form, so only the pressed row's intent is required.
document.getElementById("results").addEventListener("click", (event) => {
  const intent = event.target.closest(".teach button")?.parentElement.querySelector("select");
  if (!intent) return;
  intent.required = true;
  if (!intent.reportValidity()) event.preventDefault();
  intent.required = false;
});
