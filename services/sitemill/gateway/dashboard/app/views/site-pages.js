// A site's URLs by status, with a search.

import { siteAddress } from "../addresses.js";
import { h } from "../dom.js";
import { capital, number } from "../format.js";
import { lineList } from "../line-list.js";
import { empty } from "../notices.js";
import { choices } from "../parts.js";
import { searchable } from "../search.js";

export async function pagesTab({ name, summary, query: { status, search }, signal }) {
  const { box, results } = await searchable({
    label: "Search titles and URLs",
    text: search,
    signal,
    addressOf: (search) => siteAddress(name, "", { status, search }),
    find: (search, signal) => lineList({
      name, summary, signal,
      filter: { status, search },
      none: empty("No page matches", search ? `No title or URL holds “${search}”.` : "No URL has this status."),
    }),
  });
  const all = Object.values(summary.statuses).reduce((sum, each) => sum + each, 0);
  const chips = [["", all], ...Object.entries(summary.statuses).sort(([, one], [, other]) => other - one)].map(([each, tally]) => (
    { text: capital(each || "all URLs"), tally: number(tally), href: siteAddress(name, "", { status: each }), current: each === (status ?? "") }
  ));
  return [h("div", { class: "toolbar" }, choices("chips", "Status", chips), box), results];
}
