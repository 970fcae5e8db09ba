// Talks to the server that sent this page.
let token = "";

// A Problem is a refusal, as reply.go writes it.
class Problem extends Error {
  constructor({ detail, status, question }) {
    super(detail);
    Object.assign(this, { status, question });
  }
}

// Posts a file to a route, with flags as [name, value].
async function post(route, flags, file, accept, signal) {
  const name = encodeURIComponent(file.name).replace(/['()*]/g, (c) => `%${c.charCodeAt(0).toString(16)}`);
  const headers = { Accept: accept, "Content-Type": "application/octet-stream", "Content-Disposition": `attachment; filename*=UTF-8''${name}` };
  if (token) headers.Authorization = `Bearer ${token}`;
  const response = await fetch(`v1/${route}?${new URLSearchParams(flags)}`, { method: "POST", body: file, headers, signal });
  if (response.ok) return response;
  throw new Problem(await response.json().catch(() => ({ detail: `The server answered with status ${response.status}.` })));
}

// Runs a command as events.go describes, and returns its files by name.
async function run(route, flags, file, signal, onProgress) {
  const reader = (await post(route, flags, file, "text/event-stream", signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  const files = new Map();
  let line = "", kind;
  for (let chunk; !(chunk = await reader.read()).done;) {
    const [more, ...starts] = chunk.value.split("\n");
    line += more;
    for (const start of starts) {
      if (line.startsWith("event: ")) kind = line.slice(7);
      if (line.startsWith("data: ")) {
        const event = JSON.parse(line.slice(6));
        if (kind === "progress") onProgress(event);
        if (kind === "file") files.set(event.name, new Blob([bytesOf(event.content)], { type: event.name.endsWith(".html") ? "text/html" : "" }));
        if (kind === "problem") throw new Problem(event);
        if (kind === "done") return files;
      }
      line = start;
    }
  }
  throw new Error("the answer was cut short");
}

function bytesOf(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

// Returns the flags for settings, which map keys of the config to lists of values.
function flagsOf(settings) {
  const csv = (text) => (/[,"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const yaml = (text) => (/^[A-Za-z][\w-]*$/.test(text) && !/^null$/i.test(text) ? text : JSON.stringify(text));
  return [...settings].map(([key, values]) => {
    if (key === "data.time") return ["time", values[0]];
    if (key === "data.id" || key === "data.target") return [key.slice(5), values.map(csv).join(",")];
    return ["set", `${key}=${key === "data.future" ? `[${values.map(yaml)}]` : yaml(values[0])}`];
  });
}

function commandOf(route, flags, file, output) {
  const words = ["plume", route, file.name.replace(/^-/, "./-"), ...flags.flatMap(([name, value]) => (value ? [`--${name}`, value] : [`--${name}`])), "-o", output];
  return words.map((word) => (/^[\w./=,:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}
