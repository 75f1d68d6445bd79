"use strict";

const rowHeight = 25;
// A bar is drawn once it has this share of the view.
const narrowest = 0.002;
const libraryFrame = 1, userFrame = 2;

// layOut gives each call its start, in samples.
function layOut(frames, calls) {
  const root = { start: 0, next: 0, depth: -1, samples: 0 };
  const stack = [root];
  const bars = calls.map(([frame, depth, on, off]) => {
    stack.length = depth + 1;
    const caller = stack[depth];
    const bar = { ...frames[frame], depth, samples: on + off, waits: off > on, start: caller.next, next: caller.next };
    caller.next += bar.samples;
    stack.push(bar);
    return bar;
  });
  root.samples = root.next;
  return { root, bars };
}

function colour(bar) {
  if (bar.kind === userFrame) return "user";
  if (bar.kind !== libraryFrame) return "flink";
  return bar.waits ? "waiting" : "running";
}

// matchedSamples counts a sample once, however many of its frames match.
function matchedSamples(bars, matches) {
  let samples = 0, counted = 0;
  for (const bar of bars) {
    if (bar.start >= counted && matches(bar)) {
      samples += bar.samples;
      counted = bar.start + bar.samples;
    }
  }
  return samples;
}

function setUp(graph) {
  const find = selector => graph.querySelector(selector);
  const data = JSON.parse(find("script").textContent);
  const collapsed = layOut(data.frames, data.collapsed), whole = layOut(data.frames, data.whole);
  const search = find("input[type=search]"), everyFrame = find("input[type=checkbox]");
  const zoomOut = find(".controls button"), area = find(".bars");
  const percent = samples => `${+(100 * samples / whole.root.samples).toFixed(1)}%`;
  const query = () => search.value.trim().toLowerCase();
  const matches = bar => query() !== "" && bar.name.toLowerCase().includes(query());
  let zoomed = null;

  function button(bar, view) {
    const element = document.createElement("button");
    const isCaller = bar.depth < view.depth, width = isCaller ? 1 : bar.samples / view.samples;
    element.type = "button";
    element.title = `${bar.name}: ${bar.samples}/${whole.root.samples}, ${percent(bar.samples)}`;
    element.textContent = width < 0.03 ? "" : `${bar.label} ${percent(bar.samples)}`;
    element.className = matches(bar) ? "match" : colour(bar);
    element.classList.toggle("caller", isCaller);
    element.style.left = `${isCaller ? 0 : 100 * (bar.start - view.start) / view.samples}%`;
    element.style.width = `${100 * width}%`;
    element.style.bottom = `${bar.depth * rowHeight}px`;
    element.onpointerenter = element.onfocus = () => { find(".frame").textContent = element.title; };
    element.onclick = () => { zoomed = bar; draw(); };
    return element;
  }

  function draw() {
    const { root, bars } = everyFrame.checked ? whole : collapsed;
    const view = zoomed ?? root;
    const shown = bars.filter(bar => bar.start < view.start + view.samples && view.start < bar.start + bar.samples &&
      bar.samples >= narrowest * view.samples);
    const drawn = document.createDocumentFragment();
    for (const bar of shown) drawn.append(button(bar, view));
    area.replaceChildren(drawn);
    area.style.height = `${rowHeight * shown.reduce((rows, bar) => Math.max(rows, bar.depth + 1), 1)}px`;
    zoomOut.disabled = zoomed === null;
    find(".matched").hidden = query() === "";
    find("output").textContent = percent(matchedSamples(whole.bars, matches));
  }

  search.oninput = () => {
    // What was collapsed away can only be shown with every frame.
    if (!everyFrame.checked && !collapsed.bars.some(matches) && whole.bars.some(matches)) {
      everyFrame.checked = true;
      zoomed = null;
    }
    draw();
  };
  everyFrame.onchange = zoomOut.onclick = () => { zoomed = null; draw(); };
  draw();
}

document.querySelectorAll(".flame").forEach(setUp);
