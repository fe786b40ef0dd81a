// Why URLs were not saved: each reason with its count and remedy, and the URLs of the chosen one.

import { siteAddress } from "../addresses.js";
import { get } from "../api.js";
import { h } from "../dom.js";
import { capital, count, number, withoutFlags } from "../format.js";
import { lineList } from "../line-list.js";
import { webLink } from "../links.js";
import { empty, note } from "../notices.js";

const KINDS = { failure: "Failed", "left-out": "Left out", "out-of-scope": "Out of scope" };

export async function failuresTab({ name, summary, query, signal }) {
  const reasons = (await get("reasons", {}, signal))
    .map((each) => ({ ...each, urls: summary.reasons[each.reason] }))
    .filter((each) => each.urls)
    .sort((one, other) => other.urls - one.urls);
  const chosen = reasons.find((each) => each.reason === query.reason) ?? reasons.find((each) => each.kind === "failure");
  const sitemaps = summary.sitemap_failures.map(({ url, detail }) => note("warn", "The sitemap ", webLink(url), ` failed: ${detail}`));
  if (!reasons.length) return [sitemaps, empty("No page failed", "Nothing was left out either.")];

  const entry = (each) =>
    h("a", { id: `reason-${each.reason}`, href: siteAddress(name, "failures", { reason: each.reason }), "aria-current": each === chosen && "true" },
      h("span", {}, capital(each.meaning)), " ", h("b", { class: each.kind === "failure" && "bad" }, number(each.urls)),
    );
  const groups = Object.entries(KINDS).map(([kind, title]) => {
    const some = reasons.filter((each) => each.kind === kind);
    return some.length && [h("h2", {}, title), some.map(entry)];
  });
  const detail = chosen
    ? await urlsOf(chosen, { name, summary, signal })
    : empty("No page failed", "Choose a reason to see what was left out.");
  return [
    sitemaps,
    h("div", { class: "split" }, h("nav", { class: "card reasons", "aria-label": "Reasons" }, groups), h("div", { class: "stack" }, detail)),
  ];
}

async function urlsOf({ reason, kind, meaning, remedy, urls }, site) {
  const none = empty("Counted, not listed", "The manifest has no line for these URLs.");
  return [
    h("div", {},
      h("h2", {}, `${count(urls, "URL")} ${meaning}`),
      h("p", { class: "help" }, h("code", {}, reason), remedy && ` · Remedy: ${withoutFlags(remedy)}`),
    ),
    kind === "out-of-scope" ? none : await lineList({ ...site, filter: { reason }, none }),
  ];
}
