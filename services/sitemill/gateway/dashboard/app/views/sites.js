// All sites by name, each with its newest job.

import { siteAddress, withQuery } from "../addresses.js";
import { h } from "../dom.js";
import { jobList } from "../job-list.js";
import { empty } from "../notices.js";
import { heading, newCrawl } from "../parts.js";
import { searchable } from "../search.js";

/** Spells a pasted address as the name that it gets by default. */
const asName = (text) =>
  text.toLowerCase().replace(/^https?:\/\/|\/.*/g, "").replace(/[^a-z0-9._-]+/g, "-").replace(/^[._-]+/, "").slice(0, 100);

export async function sitesView({ query, signal }) {
  const { box, results } = await searchable({
    label: "Find by the start of the name",
    text: query.search,
    signal,
    addressOf: (search) => withQuery("#/sites", { search }),
    find: (search, signal) => jobList({
      path: "sites",
      filter: { prefix: asName(search) },
      after: new URLSearchParams(location.hash.split("?")[1]).get("after"),
      signal,
      addressOf: (after) => withQuery("#/sites", { search, after }),
      linkOf: (job) => siteAddress(job.name),
      none: () => search
        ? empty("No such site", `No name begins with “${search}”.`)
        : empty("No sites yet", "A site appears here with its first job.", newCrawl()),
    }),
  });
  return [
    heading({ title: "Sites", actions: newCrawl() }),
    h("div", { class: "toolbar" }, h("p", { class: "help" }, "Each site with its newest job."), box),
    results,
  ];
}
