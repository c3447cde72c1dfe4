// Keeps an app's results up to date. The server renders and escapes the HTML.
const REFRESH_MS = 2000;
const results = document.getElementById("results");
const stale = document.getElementById("stale");
let shown = "";

function show({ html, figures }) {
  const drawn = new Map();
  for (const chart of results.querySelectorAll("[data-figure]")) drawn.set(chart.dataset.figure, chart);
  results.innerHTML = html;
  for (const place of results.querySelectorAll("[data-figure]")) {
    const name = place.dataset.figure;
    // Reusing a chart lets Plotly redraw only what has changed.
    const chart = drawn.get(name) ?? place;
    drawn.delete(name);
    place.replaceWith(chart);
    draw(chart, figures[name]);
  }
  for (const gone of drawn.values()) Plotly.purge(gone);
}

function draw(chart, { data, layout }) {
  const style = getComputedStyle(chart);
  layout.font = { family: style.fontFamily, size: 11, color: style.color };
  layout.hoverlabel = { bgcolor: getComputedStyle(chart.closest(".card")).backgroundColor, namelength: -1 };
  Plotly.react(chart, data, layout, { displayModeBar: false, responsive: true });
}

function isBeingRead() {
  const selection = getSelection();
  const isSelected = !selection.isCollapsed && results.contains(selection.anchorNode);
  return shown !== "" && (document.hidden || isSelected);
}

async function refresh() {
  const response = await fetch(results.dataset.url);
  if (response.redirected) return location.reload(); // The sign-in has expired.
  if (!response.ok) throw new Error(response.statusText);
  const text = await response.text();
  if (text !== shown) show(JSON.parse(text));
  shown = text;
}

for (;;) {
  try {
    if (!isBeingRead()) await refresh();
    stale.hidden = true;
  } catch {
    stale.hidden = false;
  }
  await new Promise((resume) => setTimeout(resume, REFRESH_MS));
}
