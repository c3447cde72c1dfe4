// Draws a sheet's charts, and keeps it up to date. The server renders and escapes the HTML.
// After each drawing, #results gets a "drawn" event.
const REFRESH_MS = 3000;
const results = document.getElementById("results");
const stale = document.getElementById("stale");
const dark = matchMedia("(prefers-color-scheme: dark)");
let figures = JSON.parse(document.getElementById("figures").textContent);
let shown = "";

const all = (selector) => [...results.querySelectorAll(selector)];

function show(html) {
  const charts = new Map(all("[data-figure]").map((chart) => [chart.dataset.figure, chart]));
  const opened = all("details[id][open]").map(({ id }) => id);
  const scrolled = all(".scroll[id]").map(({ id, scrollLeft, scrollTop }) => [id, scrollLeft, scrollTop]);
  results.innerHTML = html;
  for (const id of opened) document.getElementById(id)?.toggleAttribute("open", true);
  // Reusing a chart lets Plotly redraw only what has changed.
  for (const place of all("[data-figure]")) {
    place.replaceWith(charts.get(place.dataset.figure) ?? place);
    charts.delete(place.dataset.figure);
  }
  for (const gone of charts.values()) Plotly.purge(gone);
  drawAll();
  for (const [id, left, top] of scrolled) document.getElementById(id)?.scrollTo(left, top);
}

function drawAll() {
  for (const chart of all("[data-figure]")) {
    const { data, layout } = structuredClone(figures[chart.dataset.figure]);
    const style = getComputedStyle(chart);
    layout.font = { family: style.fontFamily, size: 11, color: style.color };
    layout.hoverlabel = { bgcolor: getComputedStyle(chart.closest(".card")).backgroundColor, namelength: -1 };
    Plotly.react(chart, data, layout, { displayModeBar: false, responsive: true });
  }
  results.dispatchEvent(new Event("drawn"));
}

// Redrawing would take away a selection, or the place of someone who uses the keyboard.
function isInUse() {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && results.contains(selection.anchorNode);
  return document.hidden || isSelected || results.querySelector(":focus-visible, :active") !== null;
}

async function refresh() {
  const response = await fetch(results.dataset.url);
  if (response.redirected) return location.reload(); // The sign-in has expired.
  if (!response.ok) throw new Error(response.statusText);
  const text = await response.text();
  if (text === shown || isInUse()) return;
  const sheet = JSON.parse(text);
  [shown, figures] = [text, sheet.figures];
  show(sheet.html);
}

document.getElementById("print")?.addEventListener("click", () => print());
document.querySelector("#filters [name=period]")?.addEventListener("change", ({ target }) => {
  target.form.elements.from.value = target.form.elements.to.value = "";
});
// On a phone, the current app and tab may be beyond the edge of their strips.
for (const current of document.querySelectorAll("nav [aria-current=page]")) {
  const strip = current.parentElement;
  strip.scrollLeft += current.getBoundingClientRect().left - strip.getBoundingClientRect().left - 24;
}
dark.addEventListener("change", drawAll);
drawAll();

async function keepFresh() {
  for (;;) {
    await new Promise((resume) => setTimeout(resume, REFRESH_MS));
    try {
      if (!isInUse()) await refresh();
      stale.hidden = true;
    } catch {
      stale.hidden = false;
    }
  }
}

if (results.dataset.url) keepFresh();
