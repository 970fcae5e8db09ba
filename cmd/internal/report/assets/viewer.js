// Joins a viewer's sentence, charts, menus and grid.
for (const box of document.querySelectorAll(".viewer")) {
  const part = (selector) => box.querySelector(selector);
  const content = JSON.parse(part("script").textContent), { series, labels, palette, year } = content;
  part("script").remove();
  const grid = new Grid(content), plot = new Plot(part(".chosen > .plot"), palette), partsPlot = new Plot(part(".reasons .plot"), palette, 5.5);
  const addMenu = (label, options) => part(".controls").appendChild(menu(label, options)).lastChild;

  const filters = labels.flatMap(({ name, values }, k) => {
    const options = [...values.entries()].filter(([, text]) => text).sort((a, b) => collator.compare(a[1], b[1]));
    const divides = options.length > 1 && (values.length < series.length || name === "group") && labels.length > 1;
    return divides ? [[k, addMenu(name, [["", "all"], ...options])]] : [];
  });
  const against = year ? " on last year" : "", byChange = (sign) => (a, b) => (a.change === undefined) - (b.change === undefined) || sign * (a.change - b.change) || 0;
  const orders = [
    ["largest first", () => 0], ["smallest first", (a, b) => a.size - b.size],
    [`most up${against}`, byChange(-1)], [`most down${against}`, byChange(1)], ["by name", (a, b) => collator.compare(a.id, b.id)],
  ];
  const order = addMenu("Sort", orders.map(([name], i) => [i, name])), curve = addMenu("Show", grid.curves.map(([name], i) => [i, name]));
  for (const control of [order.parentNode, part("input"), part(".more")]) control.hidden = series.length === 1;

  let current = series[0];
  const sorted = [];
  const markCurrent = () => {
    for (const row of box.querySelectorAll(".grid tbody tr")) row.ariaCurrent = row.series === current ? "true" : null;
  };
  const render = (shown, stepsEach = Infinity) => {
    part(".grid").replaceChildren(...grid.tables(shown, curve.value, stepsEach));
    markCurrent();
  };
  const open = (packed = series[0], byReader = false) => {
    const s = new Series(content, (current = packed)), analogs = s.analogs();
    part(".verdict").replaceChildren(...s.sentences().map((sentence) => element("p", {}, sentence)));
    plot.show(s.chart());
    part(".reasons").hidden = !s.trend;
    part(".like").replaceChildren(...(analogs.length ? [
      `The forecast is most like ${analogs.map(([i]) => s.nameAt(i)).join("; ")}.`,
      button("Show them", () => plot.look(Math.min(plot.from, ...analogs.map(([i]) => i - 2)), s.times.length - 1)),
    ] : []));
    part(".reasons h3").textContent = s.parts.length ? "What is added to the trend" : "";
    part(".reasons .plot").hidden = !s.parts.length;
    if (s.parts.length) partsPlot.show(s.partsChart());
    markCurrent();
    if (byReader) part(".chosen").scrollIntoView({ block: "nearest" });
  };
  const list = new List(box, 20, {
    all: series, nameOf: (s) => s.id, render, open,
    items: () => (sorted[order.value] ??= [...series].sort(orders[order.value][1]))
      .filter((s) => filters.every(([k, select]) => select.value === "" || s.labels[k] === +select.value)),
  });

  const title = document.querySelector("h1").textContent.replace(/(\.\w+)+$/, "");
  part(".controls").append(button("Download CSV", () =>
    download(`${title}-${grid.curves[curve.value][0]}.csv`.replace(/[\s,%]+/g, "-"), grid.csv(list.found, curve.value))));
  part(".grid").addEventListener("click", (event) => {
    const chosen = event.target.closest("tr")?.series;
    if (chosen && event.detail < 2) list.choose(chosen); // the first click of two has scrolled another row under the pointer
  });
  addEventListener("beforeprint", () => render(list.shown, 7));
  addEventListener("afterprint", () => render(list.shown));
  if (content.rounded) part(".notes").append(element("li", {}, "To keep this page small, the history and the bands are rounded."));
  if (content.horizon > Grid.mostColumns) part(".notes").append(element("li", {}, `The grid shows the first ${Grid.mostColumns} steps. The download has them all.`));
  list.show();
  open();
}
