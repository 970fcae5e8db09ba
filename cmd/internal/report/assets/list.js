// Keeps the state of a part of the page in the browser's history, so that Back returns to it.
let memories = 0;
function memory(restore) {
  const key = `part${memories++}`;
  let state;
  const save = (next, asNewEntry) => {
    state = next;
    try {
      history[asNewEntry ? "pushState" : "replaceState"]({ ...history.state, [key]: state }, "");
    } catch { // browsers limit how often; the page works on without
    }
  };
  // A link to a section makes an entry that has no state, and must change nothing.
  const recall = () => (history.state?.[key] ? restore((state = history.state[key])) : state && save(state));
  addEventListener("popstate", recall);
  addEventListener("pageshow", recall);
  return save;
}

const folded = (text) => text.normalize("NFKC").toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });

// A List searches items, and shows them a page at a time, so that many thousands stay quick.
// Its box may hold a search field, menus and a "Show more" button. The options are:
//   items()        those to search, in order
//   nameOf(item)
//   render(items)  puts those on show in the box's table
//   open(item)     optional; shows one, and with no item shows none
class List {
  constructor(box, pageSize, options) {
    Object.assign(this, { box, pageSize, limit: pageSize, ...options });
    this.search = box.querySelector("input[type=search]");
    this.more = box.querySelector(".more button");
    this.fields = [...box.querySelectorAll("input[type=search], select")];
    const remember = memory((state) => {
      this.fields.forEach((field, i) => { field.value = state.values[i]; });
      this.limit = state.limit;
      this.opened = state.opened;
      this.show();
      this.open?.(this.all?.find((item) => this.nameOf(item) === state.opened));
    });
    this.save = (asNewEntry) => remember({ values: this.fields.map((field) => field.value), limit: this.limit, opened: this.opened }, asNewEntry);
    for (const field of this.fields) {
      field.addEventListener("input", () => {
        this.limit = pageSize;
        this.show();
        this.save();
      });
    }
    this.search?.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing || !this.open || !this.found.length) return;
      event.preventDefault(); // or the key would go on to press whatever takes the focus
      this.choose(this.found[0]);
    });
    this.more?.addEventListener("click", () => {
      const first = this.limit;
      this.limit += Math.min(4 * this.limit, 500);
      this.show();
      this.save();
      const row = box.querySelector("tbody").rows[first];
      (row.querySelector("button") ?? Object.assign(row, { tabIndex: -1 })).focus({ preventScroll: true });
    });
  }

  // Opens an item in a new entry of the history.
  choose(item) {
    if (this.opened !== this.nameOf(item)) {
      this.save();
      this.opened = this.nameOf(item);
      this.save(true);
    }
    this.open(item, true);
  }

  // Steps back from the entry that choose made, if the browser let it make one.
  leave() {
    const made = this.opened !== undefined && Object.values(history.state ?? {}).some((part) => part.opened === this.opened);
    this.opened = undefined;
    if (made) history.back();
  }

  // An exact match comes first, then names with the query as a whole part, then those that start with it.
  show() {
    const typed = this.search?.value.trim() ?? "", query = folded(typed), ranks = [[], [], [], [], []];
    for (const item of query ? this.items() : []) {
      const name = folded(this.nameOf(item)), at = name.indexOf(query);
      if (at < 0) continue;
      ranks[this.nameOf(item) === typed ? 0 : name === query ? 1 : name.split(/[\s/=]/).includes(query) ? 2 : at === 0 ? 3 : 4].push(item);
    }
    this.found = query ? ranks.flat() : this.items();
    this.shown = this.found.slice(0, this.limit);
    this.render(this.shown);
    if (!this.more) return;
    this.more.hidden = this.shown.length === this.found.length;
    this.box.querySelector(".more span").textContent =
      this.found.length ? `Showing ${this.shown.length.toLocaleString("en")} of ${this.found.length.toLocaleString("en")}` : "Nothing matches";
  }
}
