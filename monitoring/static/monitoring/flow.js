// Zooms and pans the call flow. Panning is plain scrolling, so touch and the keyboard need no code.
// The zoom is kept on #results, which outlives each refresh, and sheet.js restores the scroll.
const STEP = 1.3;
const LARGEST = 2;
const PAPER_WIDTH = 660;
const results = document.getElementById("results");
const view = () => document.getElementById("flow-view");
const picture = () => results.querySelector(".flow-picture");
const followed = new WeakSet();

function fittingWidth() {
  const { width, height } = picture().viewBox.baseVal;
  const tallest = parseFloat(getComputedStyle(view()).maxHeight) - 4;
  return Math.min(width, view().clientWidth, (tallest * width) / height);
}

// What is under (x, y) on the screen stays there.
function zoomBy(factor, x, y) {
  const [frame, before] = [view(), picture()].map((element) => element.getBoundingClientRect());
  x ??= frame.left + frame.width / 2;
  y ??= frame.top + frame.height / 2;
  const widest = LARGEST * picture().viewBox.baseVal.width;
  const width = Math.min(Math.max(before.width * factor, fittingWidth()), widest);
  results.style.setProperty("--flow-width", `${width}px`);
  const after = picture().getBoundingClientRect();
  const scale = after.width / before.width;
  view().scrollBy(after.left + (x - before.left) * scale - x, after.top + (y - before.top) * scale - y);
  markMap();
}

// Outlines on the small map the part of the picture that is in view.
function markMap() {
  if (!view()) return;
  const [frame, whole] = [view(), picture()].map((element) => element.getBoundingClientRect());
  const scale = picture().viewBox.baseVal.width / whole.width;
  const seen = {
    x: Math.max(frame.left - whole.left, 0),
    y: Math.max(frame.top - whole.top, 0),
    width: Math.min(frame.width, whole.width),
    height: Math.min(frame.height, whole.height),
  };
  for (const [name, pixels] of Object.entries(seen)) results.querySelector(".flow-map .seen").setAttribute(name, pixels * scale);
}

function followMap({ target, buttons, clientX, clientY }) {
  const map = target.closest(".flow-map svg");
  if (!map || buttons !== 1) return;
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(map.getScreenCTM().inverse());
  const scale = picture().getBoundingClientRect().width / map.viewBox.baseVal.width;
  view().scrollTo(x * scale - view().clientWidth / 2, y * scale - view().clientHeight / 2);
}

function reset() {
  results.style.removeProperty("--flow-width");
  const [frame, start] = [view(), results.querySelector(".flow-start")].map((element) => element.getBoundingClientRect());
  view().scrollTo(view().scrollLeft + start.left + start.width / 2 - frame.left - frame.width / 2, 0);
  markMap();
}

const zooms = { in: () => zoomBy(STEP), out: () => zoomBy(1 / STEP), fit: () => zoomBy(0), reset };
const keys = { "+": zooms.in, "=": zooms.in, "-": zooms.out, 0: zooms.fit };

results.addEventListener("click", ({ target }) => zooms[target.dataset.zoom]?.());

results.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  if (target.closest("#flow-view") && !ctrlKey && !metaKey) keys[key]?.();
});

// A pinch on a trackpad arrives as a wheel with Ctrl.
results.addEventListener("wheel", (event) => {
  if (!(event.ctrlKey || event.metaKey) || !event.target.closest("#flow-view")) return;
  event.preventDefault();
  zoomBy(Math.min(Math.max(Math.exp(-event.deltaY / 100), 1 / STEP), STEP), event.clientX, event.clientY);
}, { passive: false });

results.addEventListener("pointerdown", ({ target, pointerType, pointerId, button, clientX, clientY }) => {
  if (pointerType !== "mouse" || button || !target.closest(".flow-picture") || target.closest("a")) return;
  const frame = view();
  const [left, top] = [frame.scrollLeft + clientX, frame.scrollTop + clientY];
  frame.setPointerCapture(pointerId);
  frame.onpointermove = (move) => frame.scrollTo(left - move.clientX, top - move.clientY);
  frame.onlostpointercapture = () => (frame.onpointermove = null);
});

// Picks out the edges of the module or label that is pointed at.
function light({ target }) {
  const { module, from, to } = target.closest("[data-module], .label")?.dataset ?? {};
  for (const edge of results.querySelectorAll("[data-from]")) {
    const ends = edge.dataset;
    edge.classList.toggle("lit", module ? [ends.from, ends.to].includes(module) : ends.from === from && ends.to === to);
  }
}
results.addEventListener("pointerover", light);
results.addEventListener("focusin", light);

function followPathClicks() {
  const chart = results.querySelector("[data-figure=paths]");
  if (!chart?.on || followed.has(chart)) return;
  followed.add(chart);
  // Plotly does not redraw for paper, so the chart is shrunk to fit it.
  chart.style.setProperty("--paths-print-zoom", PAPER_WIDTH / chart.clientWidth);
  chart.on("plotly_click", ({ points: [point] }) => point?.customdata && location.assign(point.customdata));
}

results.addEventListener("pointerdown", followMap);
results.addEventListener("pointermove", followMap);
results.addEventListener("scroll", markMap, { capture: true });
addEventListener("resize", markMap);
results.addEventListener("drawn", markMap);
results.addEventListener("drawn", followPathClicks);
followPathClicks();
if (view()) reset();
