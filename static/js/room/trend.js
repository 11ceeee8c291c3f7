// The numbers behind the charts: fetched whole, extended by each frame, and kept to one window.

const REFRESH_MS = 5 * 60_000; // picks up readings that were stored late
const BACKLOG_MS = 20_000; // after a silence, a gateway may send the present before its backlog
const RETRY_MS = 3000;
const PATIENCE_MS = 30_000;
const MAX_WAITING = 200; // frames, while the whole trend is on its way
const BUCKETS = 300; // across a chart; each gives its lowest and its highest point
const UNUSUAL_STEP = 2.5; // times the step before it

export class Trend {
  until = null; // ms: the newest time that it is complete to
  window = 0;
  #tables = {};
  #waiting = null;
  #newest = -Infinity;
  #timer;
  #url;
  #limits;
  #onChange;

  constructor(url, limits, onChange) {
    this.#url = url;
    this.#limits = limits;
    this.#onChange = onChange;
  }

  /** Take a frame's piece. If it does not join on, some were missed, and all is fetched anew. */
  add(piece) {
    this.window = piece.window;
    if (this.#waiting) {
      this.#waiting = [...this.#waiting.slice(-MAX_WAITING), piece];
      return;
    }
    const clockWentBack = piece.until < this.#newest;
    this.#newest = piece.until;
    if (this.until === null || piece.since > this.until || clockWentBack) {
      this.#load();
      return;
    }
    if (piece.until > this.until) this.#append(piece);
    this.#onChange();
  }

  /** A column between two times, thinned to what a chart can show. A null is a gap. */
  line(stove, column, from, to) {
    const line = { x: [], y: [] };
    const width = (to - from) / BUCKETS;
    let low, high, bucket;
    const add = (time, value) => {
      line.x.push(time);
      line.y.push(value);
    };
    const flush = () => {
      if (!low) return;
      const ends = low === high ? [low] : [low, high].sort((a, b) => a[0] - b[0]);
      for (const point of ends) add(...point);
      low = high = undefined;
    };
    this.#walk(stove, column, from, to, (time, value) => {
      if (value === null || Math.floor(time / width) !== bucket) flush();
      bucket = Math.floor(time / width);
      if (value === null) {
        if ((line.y.at(-1) ?? null) !== null) add(time, null);
        return;
      }
      if (!low) low = high = [time, value];
      else if (value < low[1]) low = [time, value];
      else if (value >= high[1]) high = [time, value];
    });
    flush();
    return line;
  }

  /** The stretches in which a column keeps one value. */
  runs(stove, column, from, to) {
    const runs = [];
    let run;
    this.#walk(stove, column, from, to, (time, value) => {
      if (value === null) run = undefined;
      else if (run?.value === value) run.end = time;
      else runs.push((run = { value, start: run?.end ?? time, end: time }));
    });
    return runs;
  }

  // Visits a null between two readings that are further apart than usual.
  #walk(stove, column, from, to, visit) {
    const { time: times = [], [column]: values } = this.#tables[stove] ?? {};
    const { staleMs, gapMs } = this.#limits;
    for (let row = 0; row < times.length && !(times[row - 1] > to); row++) {
      if (times[row + 1] < from) continue;
      const step = times[row] - times[row - 1];
      const usual = times[row - 1] - times[row - 2];
      if (step > gapMs || (step > staleMs && step > UNUSUAL_STEP * usual))
        visit(times[row] - 1, null);
      visit(times[row], values[row]);
    }
  }

  #append(piece) {
    const resumes = ({ time }) => time[0] - this.until > this.#limits.gapMs;
    if (Object.values(piece.stoves).some(resumes)) this.#loadAfter(BACKLOG_MS);
    for (const [stove, fresh] of Object.entries(piece.stoves)) {
      const table = (this.#tables[stove] ??= {});
      const known = fresh.time.filter((time) => time <= this.until).length;
      for (const [name, values] of Object.entries(fresh)) {
        (table[name] ??= []).push(...values.slice(known));
      }
      const firstInWindow = table.time.findIndex((time) => time >= piece.until - this.window);
      const outdated = firstInWindow < 0 ? table.time.length : firstInWindow;
      const surplus = Math.max(outdated, table.time.length - this.#limits.rows);
      for (const values of Object.values(table)) values.splice(0, surplus);
    }
    this.until = piece.until;
  }

  #loadAfter(ms) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#load(), ms);
  }

  async #load() {
    this.#waiting ??= [];
    clearTimeout(this.#timer);
    try {
      const options = { redirect: "error", signal: AbortSignal.timeout(PATIENCE_MS) };
      const whole = await (await fetch(this.#url, options)).json();
      [this.#tables, this.until] = [whole.stoves, whole.until];
    } catch {
      this.#loadAfter(RETRY_MS);
      return;
    }
    this.#loadAfter(REFRESH_MS);
    const waiting = this.#waiting;
    this.#waiting = null;
    this.#onChange();
    for (const piece of waiting) this.add(piece);
  }
}
