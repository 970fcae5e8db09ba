// Sorts and searches the page's tables.
for (const box of document.querySelectorAll(".table")) {
  const body = box.querySelector("tbody");
  const headings = [...box.querySelectorAll("th")];
  const dialog = box.querySelector("dialog");
  const rows = [...body.rows];
  const list = new List(box, rows.filter((row) => !row.hidden).length, {
    all: rows,
    items: () => rows,
    nameOf: (row) => row.cells[0].textContent,
    render(shown) {
      // Rows that stay are left in place, so that the focus stays on them.
      if (shown.length === body.rows.length && shown.every((row, i) => row === body.rows[i] && (!dialog || row.querySelector("button")))) return;
      body.replaceChildren();
      for (const row of shown) {
        row.hidden = false;
        if (dialog && !row.querySelector("button")) row.cells[0].replaceChildren(button(row.cells[0].textContent));
        body.append(row);
      }
    },
  });

  const sort = (heading, column) => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const numeric = heading.classList.contains("number");
    const keys = new Map(rows.map((row) => {
      const cell = row.cells[column];
      return [row, numeric ? Number(cell.dataset.v) : cell.textContent];
    }));
    const byNumber = (a, b) => isNaN(a) - isNaN(b) || sign * (a - b) || 0;
    const byText = (a, b) => sign * collator.compare(a, b);
    const compare = numeric ? byNumber : byText;
    rows.sort((a, b) => compare(keys.get(a), keys.get(b)));
    list.show();
  };

  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => sort(heading, column));
    heading.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      sort(heading, column);
    });
  });
  if (dialog) openCharts(list, body, headings, dialog);
  list.show();
}
