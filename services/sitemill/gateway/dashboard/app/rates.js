// Works out pages a second from the reports that this tab has seen, as the gateway keeps no history.

const MOST_SAMPLES = 600;
const MOST_JOBS = 200;
const WINDOW_SECONDS = 3;

/** By job id, pairs of a report's time and its count of pages done. They outlast a reload. */
const samples = new Map(JSON.parse(sessionStorage.getItem("samples")));
addEventListener("pagehide", () => sessionStorage.setItem("samples", JSON.stringify([...samples].slice(-20))));

export function observe({ id, reported, progress }) {
  if (!reported || !["crawling", "writing"].includes(progress.phase)) return;
  const seen = samples.get(id) ?? [];
  if (!seen.length || reported > seen.at(-1)[0]) seen.push([reported, progress.done]);
  samples.delete(id);
  samples.set(id, seen.slice(-MOST_SAMPLES));
  if (samples.size > MOST_JOBS) samples.delete(samples.keys().next().value);
}

/** Pairs of a time and the rate over the few seconds before it. */
export function ratesOf(job) {
  const seen = samples.get(job.id) ?? [];
  let from = 0;
  return seen.slice(1).map(([time, done]) => {
    while (time - seen[from + 1][0] >= WINDOW_SECONDS) from++;
    return [time, Math.max(0, done - seen[from][1]) / (time - seen[from][0])];
  });
}

/** Undefined until it has been measured, and for a job that does not crawl. */
export function rateOf(job) {
  if (job.state === "stalled") return 0;
  return job.progress.phase === "crawling" ? ratesOf(job).at(-1)?.[1] : undefined;
}
