// Has a table's rows open their charts in a dialog. row_charts.go describes the packing.
function openCharts(list, body, headings, dialog) {
  const layout = JSON.parse(dialog.dataset.layout);
  const plot = new Plot(dialog.querySelector(".plot"), layout.palette);
  document.body.append(dialog); // so that it can be printed without the rest

  list.open = (row) => {
    if (!row) return dialog.close();
    const [index, packed] = row.dataset.chart.split(" ");
    const { history, ahead, stride, cutoffs, axis } = layout.frames[index], values = unpack(packed);
    const figures = [...row.cells].map((cell, i) => `${headings[i].textContent} ${cell.textContent}`).slice(1, layout.figures + 1);
    if (stride > 1) figures.push(`drawn in means of ${stride} steps`);
    dialog.querySelector("h3").textContent = row.cells[0].textContent;
    dialog.querySelector(".intro").textContent = figures.join(" · ");
    if (!dialog.open) dialog.showModal();

    let end = history + ahead;
    const actual = values.slice(0, end), next = () => gaps(history).concat(values.slice(end, (end += ahead)));
    const bands = layout.bands.map((band) => ({ ...band, lo: next(), hi: next() }));
    const forecasts = layout.lines.map((line) => ({ ...line, name: "forecast", broken: true, values: next() }));
    plot.show({
      title: "Forecasts against what happened", cutoffs, bands, format: formatFor(largest(actual), 0),
      times: unpack(layout.times.axes[axis]).slice(-actual.length).map((i) => layout.times.names[i]),
      lines: [{ label: "actual", name: "actual", color: layout.palette.ink, width: 1.2, values: actual }, ...forecasts.reverse()],
    });
    plot.canvas.focus();
  };
  body.addEventListener("click", (event) => {
    const row = event.target.closest("tr");
    if (row) list.choose(row);
  });
  dialog.addEventListener("close", () => {
    if (!dialog.open) list.leave();
  });
  dialog.addEventListener("click", (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const outside = event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom;
    // The second half of a double click on a row lands here.
    if (event.detail > 1) event.preventDefault();
    else if (event.target === dialog && outside) dialog.close();
  });
}
