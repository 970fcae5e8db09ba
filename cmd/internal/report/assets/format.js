// Reads the numbers that pack in pack.go wrote.
function unpack(text) {
  const signed = (n) => (n % 2 ? -(n + 1) / 2 : n / 2);
  const values = [];
  let exponent, last = 0, n = 0, weight = 1;
  for (let i = 0; i < text.length; i++) {
    const c = text.charCodeAt(i);
    const digit = c === 45 ? 62 : c === 95 ? 63 : c >= 97 ? c - 71 : c >= 65 ? c - 65 : c + 4;
    n += (digit % 32) * weight;
    weight *= 32;
    if (digit >= 32) continue;
    if (exponent === undefined) exponent = signed(n);
    else if (n === 0) values.push(NaN);
    else values.push(Number(`${(last += signed(n - 1))}e${exponent}`));
    n = 0;
    weight = 1;
  }
  return values;
}

const known = (values) => values.filter(Number.isFinite);
const sum = (values) => values.reduce((a, b) => a + b, 0);
const largest = (values) => known(values).reduce((a, b) => Math.max(a, Math.abs(b)), 0);
const gaps = (n) => Array(n).fill(NaN);
const magnitude = (v) => (v > 0 ? Math.floor(Math.log10(v)) : 0);
const percent = (share) => `${Math.round(100 * share).toLocaleString("en")}%`;

// Returns a function that writes numbers with three digits of a size, and two of a spread about it.
function formatFor(size, spread, padded) {
  const decimals = size > 0 ? Math.max(0, 2 - magnitude(size), spread > size / 1e6 ? 1 - magnitude(spread) : 0) : 0;
  const format = new Intl.NumberFormat("en", decimals > 9 || size >= 1e15
    ? { notation: "scientific", maximumSignificantDigits: 4 }
    : { maximumFractionDigits: decimals, minimumFractionDigits: padded ? decimals : 0 });
  return (v) => (Number.isFinite(v) ? format.format(v).replace(/^-(?=[0.]+$)/, "") : "");
}

// A time is written as in the ds column: a number, or a date with perhaps a clock and an offset.
const isDate = (time) => /^\d{4}-\d\d-\d\d/.test(time);
const monthOf = (time) => "JanFebMarAprMayJunJulAugSepOctNovDec".substr(3 * time.slice(5, 7) - 3, 3);
const dayOf = (time) => `${+time.slice(8, 10)} ${monthOf(time)}`;
const weekdayOf = (time) => "SunMonTueWedThuFriSat".substr(3 * new Date(time.slice(0, 10)).getUTCDay(), 3);
const clockOf = (time) => time.slice(11).replace(/[+-].*|Z/, "").replace(/^(\d\d:\d\d):00$/, "$1");

// Returns a time in words, as two parts that can stand on two lines.
function timeParts(time, step) {
  if (!isDate(time)) return [step === "year" ? "" : "step", time];
  const year = time.slice(0, 4);
  if (time.length > 10) return [`${weekdayOf(time)} ${dayOf(time)}`, clockOf(time)];
  if (step === "year") return ["", year];
  if (step === "month" || step === "quarter") return [monthOf(time), year];
  return step === "week" ? [dayOf(time), year] : [weekdayOf(time), dayOf(time)];
}

function timeName(time, step) {
  const [first, second] = timeParts(time, step), year = time.slice(0, 4);
  if (!isDate(time) || second === year) return `${first} ${second}`.trim();
  return time.length > 10 ? `${first} ${year}, ${second}` : `${first} ${second} ${year}`;
}

// Returns up to `most` labels for the points from one index to another: where years begin, or
// else months, days, hours or minutes, whichever is the longest that gives a few.
function timeTicks(times, from, to, most) {
  const units = !isDate(times[from]) ? [] : [
    [4, (t) => t.slice(0, 4)], [7, (t) => `${monthOf(t)} ${t.slice(0, 4)}`], [10, dayOf],
    ...(times[from].length > 10 ? [13, 16, 26].map((n) => [n, (t) => (clockOf(t) === "00:00" ? dayOf(t) : clockOf(t))]) : []),
  ];
  let ticks = [], distinct = 0;
  for (const [prefix, name] of units.length ? units : [[99, (t) => t]]) {
    const starts = [];
    for (let i = Math.max(from, 1); i <= to; i++) if (times[i].slice(0, prefix) !== times[i - 1].slice(0, prefix)) starts.push(i);
    if (starts.length > distinct || !distinct) ticks = (starts.length ? starts : [from]).map((i) => [i, name(times[i])]);
    if ((distinct = starts.length) >= Math.min(3, most)) break;
  }
  const every = Math.ceil(ticks.length / most);
  return ticks.filter((_, k) => k % every === 0);
}
