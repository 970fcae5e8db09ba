// Leads from a dropped file, through the reader's questions, to the forecast and the backtest.
const $ = (selector) => document.querySelector(selector);
const fields = $("#settings").elements;
let file, copy, work, retry;
let answers = []; // {question, label, settings}, in the order given
let results = {}; // the files of each route, under the present settings

const settingsOf = () => new Map(answers.flatMap(({ settings }) => settings.map(({ key, values }) => [key, values])).filter(([, values]) => values));

// Does one piece of work at a time, and shows its progress or why it failed.
async function attempt(label, task) {
  work?.abort();
  const own = (work = new AbortController());
  const progress = (text, share) => {
    $("#progress span").textContent = text;
    if (share === undefined) $("progress").removeAttribute("value");
    else $("progress").value = share;
  };
  $("#problem").hidden = true;
  $("#progress").hidden = false;
  progress(`${label}…`);
  try {
    await task(own.signal, ({ stage, done, total }) => progress(`${stage[0].toUpperCase()}${stage.slice(1)}: ${Math.floor(100 * done / total)}%`, done / total));
  } catch (error) {
    if (own.signal.aborted) return;
    if (error.status === 401) askForToken(() => attempt(label, task));
    else if (error.question) ask(error);
    else if (error instanceof Problem) complain("plume could not do that.", error.message);
    else complain("The file could not be read, or the server did not answer.", `Is it a file, not a folder, and is plume serve still running? (${error.message})`);
  } finally {
    if (work === own) $("#progress").hidden = true;
  }
}

function complain(headline, detail) {
  $("#problem").replaceChildren(element("p", {}, headline), element("p", {}, detail));
  $("#problem").hidden = false;
  $("#problem").scrollIntoView({ block: "nearest" });
}

function askForToken(then) {
  if (token) complain("That is not the server's token.", "");
  retry = then;
  $("#token").hidden = false;
  $("#token input").select();
}

function ask({ question, message }) {
  const choose = (choice) => () => read([...answers, { question: question.text, ...choice }]);
  $("#question").replaceChildren(element("p", {}, question.text), ...question.choices.map((choice) => button(choice.label, choose(choice))),
    element("small", {}, message));
  showSetup();
  $("#settings").hidden = true;
  $("#question").hidden = false;
  $("#question").focus();
}

function showSetup(shown = true) {
  $("#setup").hidden = !shown;
  $("#toolbar").hidden = shown;
  $("#result").replaceChildren();
}

function take(dropped) {
  if (!dropped) return;
  file = dropped;
  $("#drop").classList.add("filled");
  $("#drop b").textContent = file.name;
  $("#drop span").textContent = "Drop or choose another file to start again.";
  read([]);
}

// Has the file read under some answers, and shows how.
function read(given) {
  answers = given;
  showSetup();
  $("#question").hidden = $("#settings").hidden = true;
  $("#answers").replaceChildren(...answers.map(({ question, label }, i) =>
    element("li", {}, `${question} `, element("b", {}, label), button("Undo", () => read(answers.slice(0, i))))));
  attempt("Reading", async (signal) => {
    const most = +$("#drop").dataset.maxBody;
    if (!file.size) throw new Problem({ detail: `${file.name} is empty.` });
    if (file.size > most) throw new Problem({ detail: `${file.name} is over ${Math.floor(most / 2 ** 20)} MB. Start plume serve with a larger --max-body, or use the command line.` });
    if (file !== copy) { // the browser refuses to send a file that has changed since it was chosen
      const bytes = await file.arrayBuffer();
      signal.throwIfAborted();
      file = copy = new File([bytes], file.name);
    }
    showReading(await (await post("inspect", flagsOf(settingsOf()), file, "application/json", signal)).json());
  });
}

const roles = [["time", "the time"], ["target", "what to forecast"], ["id", "the name of a series"], ["future", "a driver known ahead"], ["unused", "not used"]];

function showReading({ rows, series, frequency, start, end, missing, notes, columns, step, horizon, dated }) {
  $("#summary").textContent = `${counted(rows, "row")} make ${series.toLocaleString("en")} series, ${frequency}, from ${start} to ${end}${missing ? `, with ${counted(missing, "value")} missing` : ""}.`;
  $("#notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  $("#settings tbody").replaceChildren(...columns.map(({ name, role, as }) => {
    const select = Object.assign(menu("", roles).lastChild, { value: role, ariaLabel: `Use of ${name}` });
    select.onchange = () => read([...answers, { question: `Use ${name} as:`, label: select.selectedOptions[0].text, settings: withRole(columns, name, select.value) }]);
    return element("tr", {}, element("td", {}, name), element("td", {}, select), element("td", {}, as));
  }));
  fields.horizon.value = horizon;
  $("#combine").hidden = !/^\d{4}-/.test(start);
  $("#combine select").value = "";
  $("#steps").textContent = `${step}s`;
  for (const [name, offered] of [["total", series > 1], ["holidays", dated]]) $(`#${name}`).hidden = fields[name].disabled = !offered;
  $("#settings").hidden = false;
  $("#settings h2").focus({ preventScroll: true });
}

// Returns the settings that give one column another role. A new time or target takes the old one's place.
function withRole(columns, changed, role) {
  const was = columns.find(({ name }) => name === changed).role;
  return [was, role].filter((r) => r !== "unused").map((r) => {
    const others = columns.filter((c) => c.role === r && c.name !== changed).map((c) => c.name);
    const names = r !== role ? others : r === "time" || r === "target" ? [changed] : [...others, changed];
    return { key: `data.${r}`, values: names.length ? names : r === "id" ? ["none"] : null };
  });
}

const routes = {
  forecast: { label: "Forecasting", page: "forecast.html", output: "forecast.html" },
  evaluate: { label: "Backtesting", page: "report.html", output: "report" },
};
const fileLabels = {
  "forecast.xlsx": "Excel, a row a series", "forecast.csv": "CSV, with the bands", "forecast.html": "This page",
  "report.html": "This report", "metrics.csv": "Scores, as CSV", "backtest.csv": "Past forecasts, as CSV",
};

function show(route) {
  const { label, page, output } = routes[route], on = (name) => !fields[name].disabled && (fields[name].type === "checkbox" ? fields[name].checked : fields[name].value);
  const flags = [["horizon", String(fields.horizon.valueAsNumber)], ...flagsOf(settingsOf())];
  if (on("total")) flags.push(["groups", "total"]);
  if (on("holidays")) flags.push(["set", `data.holidays=${fields.holidays.value.toUpperCase()}`]);
  if (on("explain") && route === "forecast") flags.push(["explain", ""]);
  attempt(label, async (signal, onProgress) => {
    const files = (results[route] ??= await run(route, flags, file, signal, onProgress)), stem = file.name.replace(/(\.\w+)+$/, "");
    showSetup(false);
    for (const name in routes) $(`#show-${name}`).ariaPressed = name === route;
    $("#downloads").replaceChildren(element("span", {}, "Download:"),
      ...Object.keys(fileLabels).filter((name) => files.has(name)).map((name) => button(fileLabels[name], () => download(`${stem}-${name}`, files.get(name)))));
    $("#command").textContent = commandOf(route, flags, file, output);
    // Without an origin, the page cannot reach this one, its token or the server.
    const frame = element("iframe", { title: $(`#show-${route}`).textContent, sandbox: "allow-scripts allow-downloads", src: URL.createObjectURL(files.get(page)) });
    frame.onload = () => URL.revokeObjectURL(frame.src);
    $("#result").append(frame);
    $(`#show-${route}`).focus();
  });
}

$("#drop input").onchange = (event) => {
  take(event.target.files[0]);
  event.target.value = ""; // so that the same file, once mended, can be chosen again
};
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") take(event.dataTransfer.files[0]);
  });
}
$("#combine select").onchange = ({ target }) => {
  const [frequency, duplicates] = target.value.split(" ");
  const settings = [{ key: "data.frequency", values: [frequency] }, { key: "data.duplicates", values: [duplicates] }];
  if (duplicates) read([...answers, { question: "Combine the rows:", label: target.selectedOptions[0].text, settings }]);
};
$("#token").onsubmit = (event) => {
  event.preventDefault();
  token = $("#token input").value.trim();
  $("#token").hidden = true;
  retry?.();
};
$("#settings").onsubmit = (event) => {
  event.preventDefault();
  results = {};
  show("forecast");
  $("#progress button").focus();
};
for (const route in routes) $(`#show-${route}`).onclick = () => show(route);
$("#change").onclick = () => {
  work?.abort();
  showSetup();
  fields.horizon.focus();
};
$("#progress button").onclick = () => {
  work.abort();
  ($("#setup").hidden ? $("#show-forecast") : $("#settings").hidden ? $("#drop input") : fields.horizon).focus();
};
