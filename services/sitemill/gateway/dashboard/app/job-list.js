// One page of jobs as a table that keeps itself up to date.

import { jobAddress } from "./addresses.js";
import { gather } from "./api.js";
import { h, update } from "./dom.js";
import { count, decimal, number } from "./format.js";
import { PHASES, failedIn, isActive, progressBar, savedIn } from "./job-facts.js";
import { badge, table, time } from "./parts.js";
import { poll } from "./poll.js";
import { observe, rateOf } from "./rates.js";

const PAGE = 25;
const BUSY_MS = 1500;
const IDLE_MS = 5000;

/** By the address of a page, that of the one before it. */
const previous = new Map();

/**
 * `path` is "jobs" or "sites", which is ordered by name. `addressOf(after)` is a page's address, `linkOf(job)` a
 * row's, `none` stands in for an empty list, and `above(jobs)` gives what goes over the table.
 */
export async function jobList({ path = "jobs", filter, after, signal, addressOf, linkOf, none, above }) {
  const list = h("div", { class: "stack" });
  const link = linkOf ?? ((job) => jobAddress(job.id));
  const columns = [["name", "Site"], ["state", "State"], ["pages", "Pages"], ["when", "Submitted"]];
  await poll(signal, async () => {
    const { items, next } = await gather(path, "jobs", { ...filter, after, limit: PAGE }, signal);
    items.forEach(observe);
    const rows = items.map((job) => [job.id, nameCell(job, link(job)), badge(job.state), pagesCell(job), time(job.submitted)]);
    update(list, above?.(items), rows.length ? table("jobs", columns, rows) : none(), pager(addressOf, after, next));
    return items.some(isActive) ? BUSY_MS : IDLE_MS;
  });
  return list;
}

function nameCell(job, href) {
  return [h("a", { class: "row-link", href }, job.name), h("p", { class: "help clipped" }, job.options.urls.join(", "))];
}

function pagesCell(job) {
  const { done, total, phase } = job.progress;
  const failed = job.summary ? failedIn(job.summary) : job.progress.failed;
  const failures = failed > 0 && h("span", { class: "bad" }, ` · ${number(failed)} failed`);
  if (job.summary) return h("p", {}, count(savedIn(job.summary), "page"), failures);
  if (job.state === "cancelled") return h("p", { class: "help" }, total ? `Stopped at ${number(done)} of ${number(total)}` : "Stopped");
  if (!isActive(job)) return h("p", { class: "help clipped" }, job.error);
  if (phase !== "crawling") return h("p", { class: "help" }, PHASES[phase]);
  const rate = rateOf(job);
  return [
    h("p", { class: "spread" },
      h("span", {}, `${number(done)} of ${number(total)}`, failures),
      rate !== undefined && h("span", { class: "help" }, `${decimal(rate)}/s`),
    ),
    progressBar(job),
  ];
}

function pager(addressOf, after, next) {
  if (next) previous.set(addressOf(next), addressOf(after));
  const back = previous.get(addressOf(after));
  const step = (text, href) => h("a", { class: "button", href }, text);
  return (after || next) && h("nav", { class: "pager", "aria-label": "Pages of this list", "data-key": "pager" },
    after && step("First", addressOf()),
    after && back && step("Previous", back),
    next && step("Next", addressOf(next)),
  );
}
