"use strict";
// Sorts and searches the page's tables. Only the rows on show are in the
// document, so that a table of many thousands stays quick.
for (const box of document.querySelectorAll(".table")) {
  const body = box.querySelector("tbody");
  const headings = [...box.querySelectorAll("th")];
  const search = box.querySelector("input");
  const more = box.querySelector(".more button");
  const dialog = box.querySelector("dialog");
  const rows = [...body.rows];
  const firstPage = rows.filter((row) => !row.hidden).length;
  const collator = new Intl.Collator(undefined, { numeric: true });
  const fold = (text) => text.normalize("NFKC").toLowerCase();
  let limit = firstPage;

  const show = () => {
    const query = search ? fold(search.value.trim()) : "";
    const found = query ? rows.filter((row) => fold(row.cells[0].textContent).includes(query)) : rows;
    const shown = found.slice(0, limit);
    body.replaceChildren();
    for (const row of shown) {
      row.hidden = false;
      if (dialog && !row.querySelector("button")) {
        const opener = Object.assign(document.createElement("button"), { type: "button", textContent: row.cells[0].textContent });
        row.cells[0].replaceChildren(opener);
      }
      body.append(row);
    }
    if (more) {
      more.hidden = shown.length === found.length;
      box.querySelector(".more span").textContent =
        `Showing ${shown.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}`;
    }
  };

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
    show();
  };

  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => sort(heading, column));
    heading.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      sort(heading, column);
    });
  });
  if (dialog) openCharts(body, headings, dialog);
  search?.addEventListener("input", () => { limit = firstPage; show(); });
  more?.addEventListener("click", () => { limit *= 5; show(); });
  show();
}
