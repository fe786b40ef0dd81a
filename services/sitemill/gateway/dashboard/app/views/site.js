// What is published under one name, tab by tab.

import { jobAddress, siteAddress, siteDownload, withQuery } from "../addresses.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { changedIn, failedIn, isActive, savedIn } from "../job-facts.js";
import { jobList } from "../job-list.js";
import { empty, failure, note } from "../notices.js";
import { choices, heading, newCrawl, time } from "../parts.js";
import { loadSource } from "../source.js";
import { changesTab } from "./site-changes.js";
import { downloadsTab } from "./site-downloads.js";
import { failuresTab } from "./site-failures.js";
import { pagesTab } from "./site-pages.js";

const TABS = [
  { path: "", text: "Pages", content: pagesTab, tally: savedIn },
  { path: "failures", text: "Failures", content: failuresTab, tally: (summary) => failedIn(summary) + summary.sitemap_failures.length },
  { path: "changes", text: "Changes", content: changesTab, tally: changedIn },
  { path: "llms.txt", text: "llms.txt", content: indexTab },
  { path: "downloads", text: "Downloads", content: downloadsTab },
  { path: "jobs", text: "Jobs", content: jobsTab },
];

export async function siteView({ query, signal }, name, path = "") {
  const [summary, { jobs: [newest] }] = await Promise.all([
    get(`sites/${name}`, {}, signal).catch((error) => (error.status === 404 ? null : Promise.reject(error))),
    get("jobs", { name, limit: 1 }, signal),
  ]);
  const site = { name, summary, query, signal };
  const above = h("a", { href: "#/sites" }, "Sites");
  const again = newest && h("a", { class: "button", href: withQuery("#/new", { from: newest.id }) }, "Crawl again");
  if (!summary) return [heading({ above, title: name, below: "Nothing is published under this name.", actions: again }), await jobsTab(site)];
  const reload = () => dispatchEvent(new HashChangeEvent("hashchange"));
  return [
    heading({
      above,
      title: name,
      below: [h("bdi", {}, summary.site_name), " · published ", time(summary.times.finished)],
      actions: [again, h("a", { class: "button primary", href: siteDownload(name), download: true }, "Download")],
    }),
    newest && newer(newest),
    choices("tabs", "Site", TABS.map((tab) => (
      { text: tab.text, href: siteAddress(name, tab.path), current: tab.path === path, tally: tab.tally && number(tab.tally(summary)) }
    ))),
    await TABS.find((tab) => tab.path === path).content(site).catch((error) => failure(error, reload)),
  ];
}

function newer(job) {
  const link = h("a", { href: jobAddress(job.id) }, "See the job");
  if (isActive(job)) return note("busy", "A newer crawl is under way. ", link);
  return job.state === "failed" && note("warn", "The newest crawl failed, so this is an earlier one. ", link);
}

async function indexTab({ name, summary, signal }) {
  if (!summary.sizes["llms.txt"]) return empty("No llms.txt", "The job's “Artifacts” left it out.");
  return (await loadSource(name, "llms.txt", signal)).card;
}

function jobsTab({ name, query, signal }) {
  const addressOf = (after) => siteAddress(name, "jobs", { after });
  const none = () => empty("No jobs", "No job has this name.", newCrawl());
  return jobList({ filter: { name }, after: query.after, signal, addressOf, none });
}
