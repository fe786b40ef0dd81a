// How a site's pages differ from those that were published before.

import { siteAddress } from "../addresses.js";
import { h } from "../dom.js";
import { capital, count, number } from "../format.js";
import { changedIn } from "../job-facts.js";
import { lineList } from "../line-list.js";
import { empty } from "../notices.js";
import { choices } from "../parts.js";

const CHANGES = ["new", "changed", "removed"];

export async function changesTab({ name, summary, query: { change = "" }, signal }) {
  const unchanged = count(summary.changes.unchanged ?? 0, "page");
  if (!changedIn(summary)) return empty("Nothing changed", `The crawl found ${unchanged} as before.`);
  const chips = ["", ...CHANGES].map((each) => ({
    text: capital(each || "all"),
    tally: number(each ? summary.changes[each] : changedIn(summary)),
    href: siteAddress(name, "changes", { change: each }),
    current: each === change,
  }));
  const none = empty(`No ${change} pages`, "The latest publication has none.");
  return [
    h("div", { class: "toolbar" }, choices("chips", "Change", chips), h("p", { class: "help" }, `${unchanged} unchanged`)),
    await lineList({ name, summary, signal, filter: { change: change || CHANGES.join() }, mark: "change", none }),
  ];
}
