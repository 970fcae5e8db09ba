
// Opens a row's chart in the dialog. row_charts.go describes the packing.
function openCharts(body, headings, dialog) {
  const layout = JSON.parse(dialog.dataset.layout);
  body.addEventListener("click", (event) => {
    const row = event.target.closest("tr");
    if (!row) return;
    const [index, lo, hi, packed] = row.dataset.chart.split(" ");
    const frame = layout.frames[index];
    const values = Array.from(atob(packed), (c) => c.charCodeAt(0)).map((b) => b === 255 ? NaN : +lo + (hi - lo) * b / 254);
    const figures = [...row.cells].map((cell, i) => `${headings[i].textContent} ${cell.textContent}`).slice(1, layout.figures + 1);
    if (frame.stride > 1) figures.push(`drawn in means of ${frame.stride} steps`);
    dialog.querySelector("h3").textContent = row.cells[0].textContent;
    dialog.querySelector(".intro").textContent = figures.join(" · ");
    dialog.showModal();
    const plot = dialog.querySelector(".plot");
    plot.replaceChildren(drawRow(layout, frame, values, +lo, +hi, plot.clientWidth));
  });
  dialog.addEventListener("click", (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    if (event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom) dialog.close();
  });
}

function drawRow(layout, frame, values, lo, hi, width) {
  const element = (name, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const key in attributes) made.setAttribute(key, attributes[key]);
    return made;
  };
  const height = Math.max(240, Math.round(width / 2.8));
  const svg = element("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Forecasts against what happened" });
  const path = (d, attributes) => svg.append(element("path", { d, fill: "none", "stroke-linecap": "round", ...attributes }));
  const label = (x, y, anchor, text) =>
    svg.append(Object.assign(element("text", { x, y, "text-anchor": anchor, "font-size": 12, fill: layout.muted }), { textContent: text }));

  const least = (hi - lo) / 6, power = 10 ** Math.floor(Math.log10(least));
  const tick = power * [1, 2, 5, 10].find((multiple) => multiple * power >= least);
  const ticks = Array.from({ length: 7 }, (_, i) => (Math.ceil(lo / tick) + i) * tick + 0).filter((v) => v <= hi);
  const written = (v) => v.toLocaleString("en", { maximumSignificantDigits: 12, notation: tick >= 1e5 ? "compact" : "standard" });
  const left = 10 + 7 * Math.max(...ticks.map((v) => written(v).length)), points = frame.history + frame.ahead;
  const x = (i) => (left + (width - left - 6) * i / Math.max(points - 1, 1)).toFixed(1);
  const y = (v) => (height - 28 - (height - 50) * (v - lo) / (hi - lo)).toFixed(1);
  for (const v of ticks) {
    path(`M${left} ${y(v)}H${width}`, { stroke: layout.grid });
    label(left - 6, +y(v) + 4, "end", written(v));
  }
  label(left, height - 6, "start", frame.first);
  label(width, height - 6, "end", frame.last);

  // A curve breaks where it has no value, and a forecast also at each cutoff.
  const curve = (k, from = frame.history) => Array.from({ length: points }, (_, i) => i < from ? NaN : values[k * frame.ahead + i]);
  const runs = (series, breaks) => {
    const found = [];
    series.forEach((v, i) => {
      if (isNaN(v)) return;
      if (!i || isNaN(series[i - 1]) || breaks.includes(i - 1)) found.push([]);
      found.at(-1).push(i);
    });
    return found;
  };
  const trace = (run, series) => run.map((i) => `${x(i)} ${y(series[i])}`).join("L");
  const line = (series, breaks, attributes) => {
    for (const run of runs(series, breaks)) {
      path(`M${trace(run, series)}h0`, run.length > 1 ? attributes : { ...attributes, "stroke-width": 5, "stroke-dasharray": "none" });
    }
  };
  let next = 1;
  for (const color of layout.bands) {
    const below = curve(next++), above = curve(next++);
    for (const run of runs(below, frame.cutoffs)) {
      path(`M${trace(run, above)}L${trace([...run].reverse(), below)}Z`, { fill: color, stroke: color, "stroke-width": run.length > 1 ? 0 : 6 });
    }
  }
  for (const cutoff of frame.cutoffs) path(`M${x(cutoff)} 16V${height - 24}`, { stroke: layout.muted, "stroke-dasharray": "2 3" });
  if (frame.cutoffs.length) label(x(frame.cutoffs[0]), 11, x(frame.cutoffs[0]) < width / 3 ? "start" : "end", "cutoff " + frame.cutoff);
  line(curve(0, 0), [], { class: "actual", stroke: layout.ink, "stroke-width": 1.2 });
  for (const { color, dashes } of layout.lines) {
    line(curve(next++), frame.cutoffs, { class: "forecast", stroke: color, "stroke-width": 2, "stroke-dasharray": dashes?.join(" ") ?? "none" });
  }
  return svg;
}
