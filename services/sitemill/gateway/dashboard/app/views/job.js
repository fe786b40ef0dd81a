// One job: its progress while it runs, and what it came to.

import { siteAddress, siteDownload, withQuery } from "../addresses.js";
import { get, send } from "../api.js";
import { rateChart } from "../chart.js";
import { confirmed } from "../confirm.js";
import { h, update } from "../dom.js";
import { compact, count, decimal, duration, moment, number, optionLabel, withoutFlags } from "../format.js";
import { PHASES, changedIn, failedIn, isActive, progressBar, savedIn } from "../job-facts.js";
import { note } from "../notices.js";
import { badge, figures, heading, time } from "../parts.js";
import { poll } from "../poll.js";
import { observe, rateOf, ratesOf } from "../rates.js";

const REFRESH_MS = 1000;
const FAILED_MS = 10_000; // a job that the store's denial has failed may go on

export async function jobView({ signal }, id) {
  const view = h("div", { class: "stack" });
  let job;
  let cancelling = false;
  let refusal = "";

  async function cancel() {
    const text = "Unless it has begun to publish, it stops and leaves the site as it was.";
    if (cancelling || !(await confirmed({ title: `Cancel the job for ${job.name}?`, text, yes: "Cancel the job", no: "Keep going" }))) return;
    try {
      await send("POST", `jobs/${id}/cancel`);
      [cancelling, refusal] = [true, ""];
    } catch (error) {
      refusal = `The job was not cancelled. ${error.message}`;
    }
    draw();
  }

  function draw() {
    const active = isActive(job);
    const points = ratesOf(job);
    const cancelButton = h("button", { class: "button danger", onclick: cancel, "aria-disabled": String(cancelling) }, cancelling ? "Cancelling…" : "Cancel");
    update(view,
      heading({
        above: [h("a", { href: "#/jobs" }, "Jobs"), " / ", id],
        title: job.name,
        beside: h("span", { role: "status" }, badge(job.state)),
        below: ["Submitted ", time(job.submitted)],
        actions: active ? cancelButton : nextSteps(job),
      }),
      refusal && h("p", { class: "note bad", role: "alert" }, refusal),
      notes(job),
      active && progressCard(job),
      job.summary ? outcome(job.summary) : job.progress.total > 0 && tally(job),
      (points.length > 1 || job.state === "running") && rateChart("Pages a second", points, active),
      details(job),
    );
  }

  await poll(signal, async () => {
    job = await get(`jobs/${id}`, {}, signal);
    observe(job);
    draw();
    return isActive(job) ? REFRESH_MS : job.state === "failed" ? FAILED_MS : 0;
  });
  return view;
}

const nextSteps = ({ id, name, summary }) => [
  h("a", { class: "button", href: withQuery("#/new", { from: id }) }, "Crawl again"),
  summary && h("a", { class: "button", href: siteDownload(name), download: true }, "Download"),
  summary && h("a", { class: "button primary", href: siteAddress(name) }, "Browse pages"),
];

function notes({ name, state, error, summary }) {
  const failed = summary && failedIn(summary);
  return [
    state === "stalled" && note("warn", "The job gets no answers from the cluster's services. It goes on when they return."),
    error && note(state === "failed" ? "bad" : "", withoutFlags(error)),
    failed && note("warn", `${count(failed, "page")} failed. `, h("a", { href: siteAddress(name, "failures") }, "See why")),
    summary?.warnings.map((warning) => note("warn", withoutFlags(warning))),
  ];
}

function progressCard(job) {
  const { phase, done, total, step, current_url, sitemap_found, sitemap_kept } = job.progress;
  const doing = {
    queued: "It starts when the cluster takes it, and after any earlier job for this site.",
    sitemaps: `${count(sitemap_found, "URL")} found, ${number(sitemap_kept)} in scope`,
  };
  return h("section", { class: "card padded", "data-key": "progress" },
    h("div", { class: "spread" }, h("h2", {}, PHASES[phase]), total > 0 && h("span", {}, `${number(done)} of ${count(total, "page")}`)),
    progressBar(job),
    h("p", { class: phase === "queued" ? "help" : "help clipped" }, doing[phase] ?? (step || current_url || "…")),
  );
}

function tally(job) {
  const { done, total, failed, latency } = job.progress;
  const rate = rateOf(job);
  return figures([
    isActive(job) ? ["Pages a second", rate === undefined ? "–" : decimal(rate)] : ["Done", number(done)],
    [isActive(job) ? "Waiting" : "Not fetched", number(total - done)],
    ["Failed", number(failed), failed && "bad"],
    ["Mean response", latency.count ? duration(latency.total / latency.count) : "–"],
  ]);
}

function outcome(summary) {
  const { tokens } = summary.sizes.markdown ?? summary.sizes["llms-full.txt"] ?? {};
  return figures([
    ["Pages", number(savedIn(summary))],
    ["Failed", number(failedIn(summary)), failedIn(summary) && "bad"],
    tokens ? ["Tokens", compact(tokens)] : ["Changes", number(changedIn(summary))],
    ["Took", duration(summary.times.seconds)],
  ]);
}

function details({ name, options, submitted, summary }) {
  const worded = (value) => (value === true ? "On" : [value].flat().join("\n"));
  const rows = [
    ["Site", h("a", { href: siteAddress(name) }, name)],
    ...Object.entries(options).map(([option, value]) => [optionLabel(option), worded(value)]),
    ["Submitted", moment(submitted)],
    ...(summary ? [["Published", moment(summary.times.finished)]] : []),
  ];
  return h("section", { class: "card padded", "data-key": "details" },
    h("h2", {}, "Details"),
    h("dl", { class: "facts" }, rows.map(([label, value]) => [h("dt", {}, label), h("dd", {}, value)])),
  );
}
