// Returns the function that writes a packed series' values, as finely as its size and its band call for.
function formatOf({ mean, bounds }, padded) {
  const [lo, hi] = bounds.slice(-2).map(unpack);
  return formatFor(largest(unpack(mean)) || largest(hi), hi[0] - lo[0], padded);
}

// One series of a viewer, unpacked. viewer.go describes its fields.
class Series {
  constructor(content, packed) {
    const curve = (text) => (text ? unpack(text) : undefined), { horizon, year } = content;
    Object.assign(this, packed, { content, past: curve(packed.past), mean: curve(packed.mean), actual: curve(packed.actual), trend: curve(packed.trend) });
    for (const name of ["bounds", "tails", "like"]) this[name] = (packed[name] ?? []).map(unpack);
    this.parts = (packed.parts ?? []).map(({ name, values }) => ({ name, values: unpack(values) }));
    this.total &&= { steps: packed.total.steps, values: unpack(packed.total.values) };
    this.times = unpack(content.times.axes[packed.axis]).slice(-this.past.length - horizon).map((i) => content.times.names[i]);
    this.lastYear = year ? this.times.map((_, i) => this.past[i - year] ?? NaN) : [];
    curve(packed.lastYear)?.forEach((v, step) => { this.lastYear[this.past.length + step] = v; });
    this.format = formatOf(packed);
  }

  // Codes such as 111/10 say little without the names of their columns.
  name() {
    const keys = this.content.labels.flatMap(({ name, key, values }, k) => (key && name !== "unique_id" ? [[name, values[this.labels[k]]]] : []));
    if (this.id === "total") return "The total";
    return keys.length && keys.every(([, value]) => /^\d+$/.test(value)) ? keys.map((pair) => pair.join(" ")).join(", ") : this.id;
  }

  nameAt(index) { return timeName(this.times[index], this.content.step); }

  // Says what is expected, how sure that is, and what then happened.
  sentences() {
    const { horizon, step, levels, year, tails, chance } = this.content, { format, past, mean, actual, total } = this;
    const [lo, hi] = this.bounds.slice(-2), sure = `${levels.at(-1)}% sure`;
    const first = this.nameAt(past.length), last = this.nameAt(past.length + horizon - 1);
    const onDay = isDate(this.times[0]) && /day|hour|step/.test(step);
    const at = (name) => `${onDay ? "on" : step === "week" ? "in the week of" : step === "step" ? "at" : "in"} ${name}`;
    // Only counts are sure to add up to something; temperatures and prices do not.
    const per = this.counts && step !== "step" ? ` ${step === "hour" ? "an" : "a"} ${step}` : "";
    let expected = horizon === 1 ? `be ${format(mean[0])} ${at(first)}` : `average ${format(sum(mean) / horizon)}${per} over the next ${counted(horizon, step)}`;
    if (this.running) expected = `stand at ${format(mean.at(-1))} ${at(last)}`;
    else if (this.change !== undefined) {
      const earlier = year ? "a year before" : `${counted(this.content.lag, step)} before`;
      expected += Math.abs(this.change) < 0.005 ? `, the same as ${earlier}` : `, ${percent(Math.abs(this.change))} ${this.change > 0 ? "more" : "less"} than ${earlier}`;
    }
    const range = (k) => (format(lo[k]) === format(hi[k]) ? format(lo[k]) : `between ${format(lo[k])} and ${format(hi[k])}`);
    const all = [
      `${this.name()} is expected to ${expected}.`,
      horizon === 1 ? `plume is ${sure} that it will be ${range(0)}.` : `For single ${step}s, plume is ${sure} that it will be ${range(0)} ${at(first)}, and ${range(horizon - 1)} ${at(last)}.`,
    ];
    if (total) {
      const [middle, low, high, ...rest] = total.values, write = formatFor(Math.abs(middle), high - low);
      all.push(`The next ${counted(total.steps, step)} should add up to ${write(middle)}, and are ${levels.at(-1)}% likely to come to between ${write(low)} and ${write(high)}.` +
        rest.map((v, i) => ` The ${tails[i]} is ${chance && i === rest.length - 1 ? percent(v) : write(v)}.`).join(""));
    }
    if (this.reach) {
      const [share, ...steps] = unpack(this.reach);
      const dates = steps.flatMap((k, i) => (isNaN(k) ? [] : [`${[10, 50, 90][i]}% by ${this.nameAt(past.length + k)}`]));
      all.push(`The chance that it gets to ${this.content.reaches.toLocaleString("en", { maximumSignificantDigits: 15 })} is ${dates.map((text) => `${text}, `).join("")}${dates.length ? "and " : ""}${percent(share)} by the end.`);
    }
    if (actual) {
      const steps = [...actual.keys()].filter((k) => Number.isFinite(actual[k])), average = (values) => format(sum(steps.map((k) => values[k])) / steps.length);
      const held = steps.filter((k) => actual[k] >= lo[k] && actual[k] <= hi[k]).length;
      all.push(`What then happened: it averaged ${average(actual)} against a forecast of ${average(mean)}, and stayed in that band for ${held} of ${counted(steps.length, step)}.`);
    }
    return all.concat((this.notes ?? []).map((note) => `Warning: ${note}.`));
  }

  // Returns [point, share] of the past points that a step is like or, without a step, that the whole forecast is.
  analogs(step) {
    const shares = new Map();
    for (let rank = 0; rank < this.like.length; rank += 2) {
      this.like[rank].forEach((back, k) => {
        const point = this.past.length + back, share = this.like[rank + 1][k];
        if (point >= 0 && share > 0 && (step === undefined || k === step)) shares.set(point, (shares.get(point) ?? 0) + share);
      });
    }
    return [...shares].sort((a, b) => b[1] - a[1]).slice(0, 5);
  }

  chart() {
    const { horizon, step, palette, bands, tails, chance } = this.content, { past, format } = this, start = past.length;
    const ahead = (values) => (values ? gaps(start).concat(values) : []);
    const stepAt = (point) => (point >= start ? point - start : undefined);
    return {
      title: `The forecast of ${this.id}`, times: this.times, step, format, cutoffs: [start - 1],
      view: [start - Math.max((innerWidth < 600 ? 1.5 : 3) * horizon, 36), start + horizon - 1],
      bands: bands.map((band, k) => ({ ...band, lo: ahead(this.bounds[2 * k]), hi: ahead(this.bounds[2 * k + 1]) })),
      lines: [
        { label: "a year before", name: "last-year", color: palette.colors[1], width: 1, dashes: [3, 3], values: this.lastYear },
        { label: "trend", name: "trend", color: palette.colors[2], width: 1.6, dashes: [7, 4], values: ahead(this.trend) },
        { label: "history", name: "history", color: palette.muted, width: 1.3, values: past },
        { label: "what happened", name: "actual", color: palette.ink, width: 1.3, values: ahead(this.actual) },
        { label: "forecast", name: "forecast", color: palette.colors[0], width: 2.2, values: ahead(this.mean) },
      ],
      marksLabel: "what the forecast is like",
      marks: this.like.length ? (point) => this.analogs(stepAt(point)).map(([i]) => [i, past[i]]) : undefined,
      details: (point) => (point < start ? [] : [
        ...this.tails.map((values, i) => [tails[i], (chance && i === tails.length - 1 ? percent : format)(values[point - start])]),
        ...this.analogs(point - start).map(([i, share]) => [`like ${this.nameAt(i)}`, percent(share)]),
      ]),
    };
  }

  // Returns the chart of what the season and the drivers add to the trend. The smallest share one line.
  partsChart() {
    const { palette, step } = this.content, colors = palette.colors.slice(3).concat(palette.colors[1]);
    const parts = [...this.parts].sort((a, b) => largest(b.values) - largest(a.values)), rest = parts.splice(colors.length);
    const lines = parts.map(({ name, values }, i) => ({ label: name, name: "part", color: colors[i], values }));
    if (rest.length) lines.push({ label: "others", color: palette.muted, values: this.mean.map((_, k) => sum(rest.map((part) => part.values[k]))) });
    return {
      title: "What is added to the trend", times: this.times.slice(this.past.length), step, cutoffs: [], bands: [], lines: lines.reverse(), include: [0],
      format: (v) => (v > 0 ? "+" : "") + this.format(v),
    };
  }
}
