// The grid of a viewer's series by step, as tables and as CSV. Its columns follow Grid in grid.go.
class Grid {
  constructor(content) {
    const { bands, tails, series, chance } = content;
    this.content = content;
    // What the cells can show: a name, the packed curve of a series, and whether it is a probability.
    this.curves = [
      ["forecast", (s) => s.mean],
      ...bands.flatMap(({ label }, k) => [[`${label}, low`, (s) => s.bounds[2 * k]], [`${label}, high`, (s) => s.bounds[2 * k + 1]]]),
      ...(series[0].tails ? tails.map((name, k) => [name, (s) => s.tails[k], chance && k === tails.length - 1]) : []),
      ...(series.some((s) => s.actual) ? [["what happened", (s) => s.actual ?? ""]] : []),
    ];
    this.axes = [];
  }

  // Returns the indices, among the page's times, of a series' cutoff and steps ahead.
  timesOf({ axis }) { return (this.axes[axis] ??= unpack(this.content.times.axes[axis]).slice(-this.content.horizon - 1)); }

  // Returns the columns of some series, as indices of times or as steps, and a function that lays a curve out in them.
  layout(series, curve) {
    const { byTime, horizon } = this.content, [, packedOf] = this.curves[curve];
    const keysOf = (s) => (byTime ? this.timesOf(s).slice(-horizon) : [...Array(horizon).keys()]);
    const columns = [...new Set([...new Map(series.map((s) => [s.axis, s])).values()].flatMap(keysOf))].sort((a, b) => a - b);
    const places = new Map(columns.map((key, i) => [key, i]));
    const cellsOf = (s) => {
      const cells = gaps(columns.length), keys = keysOf(s);
      unpack(packedOf(s)).forEach((v, step) => { cells[places.get(keys[step])] = v; });
      return cells;
    };
    return { columns, cellsOf };
  }

  cutoffOf(s) { return this.timesOf(s).length > this.content.horizon ? this.content.times.names[this.timesOf(s)[0]] : ""; }

  // Returns tables of at most so many steps each.
  tables(series, curve, stepsEach) {
    const { byTime, times, step, year, horizon } = this.content, { columns, cellsOf } = this.layout(series, curve);
    const signed = (change) => (change === undefined ? "" : (change >= 0.005 ? "+" : change <= -0.005 ? "−" : "") + percent(Math.abs(change)));
    const alone = (v) => formatFor(Math.abs(v), 0, true)(v), totals = new Set(this.content.series.map((s) => s.total?.steps)), [steps = horizon] = totals;
    const summaries = [
      ["Mean", `per ${step}`, (s, write) => write(sum(unpack(s.mean)) / horizon)],
      ["Sum", totals.size > 1 ? "of own steps" : `of ${counted(steps, step)}`, (s) => alone(s.total ? unpack(s.total.values)[0] : s.running ? NaN : sum(unpack(s.mean)))],
      ["Against", year ? "last year" : `${counted(this.content.lag, step)} ago`, (s) => signed(s.change)],
      ...(byTime ? [] : [["", "After", (s) => this.cutoffOf(s)]]),
    ];
    const rows = series.map((packed) => {
      const cells = cellsOf(packed), write = formatOf(packed, true);
      const writeCell = this.curves[curve][2] ? (v) => (isNaN(v) ? "" : percent(v)) : known(cells).every(Number.isInteger) ? formatOf(packed) : write;
      return { packed, summary: summaries.map(([, , text]) => text(packed, write)), cells: cells.slice(0, Grid.mostColumns).map(writeCell) };
    });
    const heading = ([small, text], className = "") => element("th", { scope: "col", className }, element("small", {}, small, " "), text);
    const tables = [];
    for (let from = 0; from < Math.min(columns.length, Grid.mostColumns); from += stepsEach) {
      const to = Math.min(from + stepsEach, Grid.mostColumns);
      const head = element("tr", {}, heading(["", "Series"]), ...(from ? [] : summaries.map((s) => heading(s, "summary"))),
        ...columns.slice(from, to).map((key) => heading(byTime ? timeParts(times.names[key], step) : [step, `+${key + 1}`])));
      tables.push(element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows.map(({ packed, summary, cells }) =>
        element("tr", { series: packed }, element("td", {}, button(packed.id)),
          ...(from ? [] : summary.map((text) => element("td", { className: "summary" }, text))),
          ...cells.slice(from, to).map((text) => element("td", {}, text)))))));
    }
    return tables;
  }

  csv(series, curve) {
    const { byTime, times, labels } = this.content, { columns, cellsOf } = this.layout(series, curve);
    // As in plume's other tables, a ' keeps a spreadsheet from running text as a formula.
    const guarded = (text) => (/^[' ]*[=+\-@\t\r\n]/.test(text) && !/^[' ]*[+-](\d+\.?\d*|\.\d+)$/.test(text) ? `'${text}` : text);
    const cell = (text) => (/[,;\t"\r\n]|^\s|\s$/.test(text) ? `"${guarded(text).replaceAll('"', '""')}"` : guarded(text));
    const keys = [...labels.keys()].filter((k) => labels[k].key);
    const lines = [[...keys.map((k) => cell(labels[k].name)), ...(byTime ? columns.map((i) => times.names[i]) : ["cutoff", ...columns.map((k) => `step-${k + 1}`)])]];
    for (const s of series) {
      lines.push([...keys.map((k) => cell(labels[k].values[s.labels[k]])), ...(byTime ? [] : [this.cutoffOf(s)]), ...cellsOf(s).map((v) => (isNaN(v) ? "" : v))]);
    }
    const text = lines.map((line) => `${line.join(",")}\n`).join("");
    return new Blob([/[^\0-\x7f]/.test(text) ? "\ufeff" : "", text], { type: "text/csv" }); // Excel needs the mark to read UTF-8
  }
}
Grid.mostColumns = 400;
