// A Plot draws one chart in a box, with a legend, values under the pointer, and zoom. A chart has:
//   times    the time of each point, and `step`, the word for one
//   bands    [{label, color, lo, hi}], by rising level
//   lines    [{label, color, values, width, dashes, name}]; the last is on top
//   cutoffs  the points after which a forecast starts; bands, and lines marked `broken`, break there
//   view     the first and the last point on show at first; default: all
//   format   writes a value
//   marks, details   optional; given the point under the cursor, the points to ring, and more lines to read
class Plot {
  constructor(box, palette, shape = 2.9) {
    Object.assign(this, { box, palette, shape });
    this.canvas = element("div", { className: "canvas", tabIndex: 0, role: "group" });
    this.readout = element("div", { className: "readout", role: "status" });
    this.legend = element("ul", { className: "legend" });
    const control = (text, title, act) => button(text, act, { title, ariaLabel: title });
    this.controls = element("div", { className: "zoom" },
      control("‹", "Earlier", () => this.pan(-0.5)), control("›", "Later", () => this.pan(0.5)),
      control("−", "Zoom out", () => this.zoom(2)), control("+", "Zoom in", () => this.zoom(0.5)),
      control("All", "Show all", () => this.look(0, Infinity)), control("Reset", "Reset the zoom", () => this.reset()));
    box.append(this.canvas, this.readout, element("div", { className: "foot" }, this.legend, this.controls));
    this.listen();
    // The next frame, since drawing changes the box's height.
    new ResizeObserver(() => requestAnimationFrame(() => this.width !== box.clientWidth && this.draw())).observe(box);
    addEventListener("beforeprint", () => this.draw(680));
    addEventListener("afterprint", () => this.draw());
  }

  show(chart) {
    this.chart = chart;
    this.canvas.ariaLabel = `${chart.title}. Arrow keys read the values, and plus and minus zoom.`;
    for (const curves of ["lines", "bands"]) chart[curves] = chart[curves].filter((c) => (c.values ?? c.lo).some(Number.isFinite));
    const swatch = (className, color) => element("i", { className, style: `color:${color}` });
    const entry = (sample, label) => element("li", {}, sample, label);
    const stroke = ({ color, dashes, width = 2 }) => shape("svg", { class: "pattern", viewBox: "0 0 24 4", "aria-hidden": true },
      shape("path", { d: "M0 2H24", stroke: color, "stroke-width": width, "stroke-dasharray": dashes?.join(" ") ?? "none" }));
    this.legend.replaceChildren(
      ...[...chart.lines].reverse().map((line) => entry(stroke(line), line.label)),
      ...chart.bands.map((band) => entry(swatch("area", band.color), band.label)),
      ...(chart.marks ? [entry(swatch("ring", this.palette.alarm), chart.marksLabel)] : []));
    this.reset();
  }

  reset() { this.look(...(this.chart.view ?? [0, Infinity])); }

  // Shows the points between two indices, moved to lie within the chart.
  look(from, to) {
    const last = this.chart.times.length - 1, span = Math.min(Math.max(Math.round(to - from), 3), last);
    this.from = Math.min(Math.max(Math.round(from), 0), last - span);
    this.to = this.from + span;
    this.cursor = undefined;
    this.draw();
  }

  pan(share) {
    const by = Math.sign(share) * Math.ceil(Math.abs(share) * (this.to - this.from));
    this.look(this.from + by, this.to + by);
  }

  // Zooms about the cursor, or else keeps the end in view, since that is where the forecast is.
  zoom(factor) {
    const about = this.cursor ?? this.to, cursor = this.cursor;
    this.look(about - (about - this.from) * factor, about + (this.to - about) * factor);
    this.point(cursor);
  }

  listen() {
    const indexAt = (event) => {
      const share = (event.clientX - this.canvas.getBoundingClientRect().left - this.left) / (this.width - this.left - 8);
      return Math.round(this.from + Math.min(Math.max(share, 0), 1) * (this.to - this.from));
    };
    const on = (type, act) => this.canvas.addEventListener(type, act);
    on("pointerdown", (event) => {
      if (event.pointerType === "mouse" && event.button === 0) {
        this.anchor = indexAt(event);
        this.canvas.setPointerCapture(event.pointerId);
      }
      this.point(indexAt(event));
    });
    on("pointermove", (event) => this.point(indexAt(event)));
    on("pointerup", (event) => {
      const ends = [this.anchor, indexAt(event)];
      this.anchor = undefined;
      if (Math.abs(ends[1] - ends[0]) >= 2) this.look(Math.min(...ends), Math.max(...ends));
    });
    on("pointerleave", (event) => event.pointerType === "mouse" && this.point());
    on("blur", () => this.point());
    on("keydown", (event) => {
      const at = this.cursor ?? this.chart.cutoffs.at(-1) ?? this.from, last = this.chart.times.length - 1;
      const go = (index) => {
        const to = Math.min(Math.max(index, 0), last), by = Math.min(to - this.from, 0) + Math.max(to - this.to, 0);
        if (by) this.look(this.from + by, this.to + by);
        this.point(to);
      };
      const act = {
        ArrowLeft: () => go(at - 1), ArrowRight: () => go(at + 1), Home: () => go(0), End: () => go(last),
        "+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2), 0: () => this.reset(),
      }[event.key];
      if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      act();
    });
  }

  draw(width = this.box.clientWidth) {
    if (!this.chart || !this.box.clientWidth) return;
    const { chart, palette, from, to } = this;
    const height = Math.round(Math.max(700 / this.shape, Math.min(width / this.shape, innerHeight * 0.6)));
    const svg = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": chart.title });
    const path = (d, attributes) => svg.append(shape("path", { d, fill: "none", "stroke-linecap": "round", ...attributes }));
    const label = (x, y, anchor, text) => svg.append(shape("text", { x, y, "text-anchor": anchor, "font-size": 12, fill: palette.muted }, text));

    const shown = [...chart.lines.map((line) => line.values), ...chart.bands.flatMap((band) => [band.lo, band.hi])];
    const { lo, hi, ticks } = valueTicks(shown.flatMap((values) => known(values.slice(from, to + 1))).concat(chart.include ?? []), height / 45);
    const left = 10 + 7 * Math.max(4, ...ticks.map(([, text]) => text.length));
    const x = (i) => +(left + (width - left - 8) * (to > from ? (i - from) / (to - from) : 0.5)).toFixed(1);
    const y = (v) => +(height - 26 - (height - 38) * (v - lo) / (hi - lo)).toFixed(1);
    for (const [value, text] of ticks) {
      path(`M${left} ${y(value)}H${width}`, { stroke: value === 0 ? palette.muted : palette.grid, "stroke-width": value === 0 ? 0.5 : 1 });
      label(left - 6, y(value) + 4, "end", text);
    }
    for (const [i, text] of timeTicks(chart.times, from, to, Math.max(2, Math.floor((width - left) / 90)))) {
      path(`M${x(i)} ${height - 24}v5`, { stroke: palette.muted });
      label(Math.min(x(i), width - 3.5 * text.length), height - 5, "middle", text);
    }

    const runs = (values, breaks) => {
      const found = [];
      for (let i = from; i <= to; i++) {
        if (!Number.isFinite(values[i])) continue;
        if (i === from || !Number.isFinite(values[i - 1]) || breaks.includes(i - 1)) found.push([]);
        found.at(-1).push(i);
      }
      return found;
    };
    const trace = (run, values) => run.map((i) => `${x(i)} ${y(values[i])}`).join("L");
    for (const { color, lo: below, hi: above } of [...chart.bands].reverse()) {
      for (const run of runs(below, chart.cutoffs)) {
        path(`M${trace(run, above)}L${trace([...run].reverse(), below)}Z`, { fill: color, stroke: color, "stroke-width": run.length > 1 ? 0 : 8 });
      }
    }
    for (const cutoff of chart.cutoffs.filter((i) => i >= from && i < to)) {
      path(`M${x(cutoff + 0.5)} 4V${height - 24}`, { stroke: palette.muted, "stroke-dasharray": "2 3" });
    }
    for (const { values, color, dashes, name = "", broken, width: weight = 2 } of chart.lines) {
      const all = runs(values, broken ? chart.cutoffs : []), d = (list) => list.map((run) => `M${trace(run, values)}h0`).join("");
      const [curves, dots] = [all.filter((run) => run.length > 1), all.filter((run) => run.length === 1)];
      if (curves.length) path(d(curves), { class: name, stroke: color, "stroke-width": weight, "stroke-dasharray": dashes?.join(" ") ?? "none" });
      if (dots.length) path(d(dots), { class: name, stroke: color, "stroke-width": 2.5 * weight });
    }
    const overlay = svg.appendChild(shape("g", {}));
    this.canvas.replaceChildren(svg);
    Object.assign(this, { width, height, left, x, y, overlay });
    this.point(this.cursor);
  }

  // Moves the cursor to a point, or hides it, and writes the values there.
  point(index) {
    const { chart, palette, x, y } = this, inView = (i) => i >= this.from && i <= this.to;
    if (!this.overlay) return;
    const at = (this.cursor = inView(index) ? index : undefined);
    const rings = (chart.marks?.(at) ?? []).filter(([i, value]) => inView(i) && Number.isFinite(value));
    this.overlay.replaceChildren(...rings.map(([i, value]) =>
      shape("circle", { class: "mark", cx: x(i), cy: y(value), r: 5, fill: "none", stroke: palette.alarm, "stroke-width": 1.6 })));
    this.readout.replaceChildren();
    if (at === undefined) return;

    const ends = [x(at), x(this.anchor ?? at)], lines = [...chart.lines].reverse().filter((line) => Number.isFinite(line.values[at]));
    this.overlay.append(shape("g", { class: "cursor" },
      shape("rect", { x: Math.min(...ends) - 0.5, y: 4, width: Math.abs(ends[1] - ends[0]) + 1, height: this.height - 28, fill: palette.ink, opacity: 0.25 }),
      ...lines.map((line) => shape("circle", { cx: x(at), cy: y(line.values[at]), r: 3.5, fill: line.color }))));
    const rows = [
      ...lines.map((line) => [line.label, chart.format(line.values[at]), line.color]),
      ...chart.bands.filter((band) => Number.isFinite(band.lo[at])).map((band) => [band.label, `${chart.format(band.lo[at])} to ${chart.format(band.hi[at])}`, band.color]),
      ...(chart.details?.(at) ?? []),
    ];
    this.readout.append(element("b", {}, timeName(chart.times[at], chart.step)), ...rows.map(([name, text, color]) => element("p", {},
      element("span", {}, color ? element("i", { style: `background:${color}` }) : "", name), element("b", {}, text))));
    // It stands beside the cursor, but over the history rather than over a forecast.
    const room = this.readout.offsetWidth + 14, edge = Math.min(x(at), Math.max(x(chart.cutoffs[0] ?? at), room));
    this.readout.style.left = `${x(at) > this.width / 2 ? Math.max(edge - room, 0) : Math.min(x(at) + 14, this.width - room)}px`;
  }
}

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const key in attributes) made.setAttribute(key, attributes[key]);
  made.append(...children);
  return made;
}

// Returns a range that holds the values, and up to about `most` round values within it, each with its text.
function valueTicks(values, most) {
  let lo = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0), hi = values.reduce((a, b) => Math.max(a, b), lo);
  if (hi - lo <= 1e-9 * Math.max(-lo, hi)) hi = lo + (Math.abs(lo) / 10 || 1);
  const least = (hi - lo) / Math.max(most, 5), power = 10 ** magnitude(least);
  const tick = power * [1, 2, 5, 10].find((multiple) => multiple * power >= least * 0.999);
  const notation = tick >= 1e14 || tick < 1e-6 ? "scientific" : tick >= 1e4 ? "compact" : "standard";
  const ticks = [];
  for (let k = Math.ceil(lo / tick); k * tick <= hi; k++) ticks.push([k * tick + 0, (k * tick + 0).toLocaleString("en", { maximumSignificantDigits: 12, notation })]);
  return { lo, hi, ticks };
}
