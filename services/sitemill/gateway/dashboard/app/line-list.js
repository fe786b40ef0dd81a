// A site's manifest lines as a table that grows on request.

import { fileAddress } from "./addresses.js";
import { gather } from "./api.js";
import { h, update } from "./dom.js";
import { number } from "./format.js";
import { webLink } from "./links.js";
import { badge, table } from "./parts.js";

const PAGE = 100;

/** `mark` names the field that is shown as a badge, and `none` stands in for an empty list. */
export async function lineList({ name, summary, filter, signal, mark = "status", none }) {
  const list = h("div", { class: "stack" });
  const columns = [["name", "Page"], ["state", mark === "change" ? "Change" : "Status"], ["size", "Tokens"]];
  const lines = [];
  let after;
  let busy = false;

  async function load() {
    const { items, next } = await gather(`sites/${name}/manifest`, "lines", { ...filter, after, limit: PAGE }, signal);
    lines.push(...items);
    after = next;
    draw();
  }

  async function more() {
    if (busy) return;
    busy = true;
    const shown = lines.length;
    await load().catch((error) => draw(error.status === 409 ? "The site has been published anew. Reload to see it." : error.message));
    list.querySelectorAll("tbody tr")[shown]?.querySelector("a")?.focus();
    busy = false;
  }

  function draw(problem) {
    const rows = lines.map((line) => [line.url, describe(line), badge(line[mark]), line.tokens ? number(line.tokens) : "–"]);
    update(list,
      rows.length ? table("lines", columns, rows) : none,
      problem && h("p", { class: "problem", role: "alert" }, problem),
      after && h("div", { class: "pager", "data-key": "pager" }, h("button", { class: "button", onclick: more }, "Show more")),
    );
  }

  function describe({ url, title, path, change, detail, target }) {
    const readable = path && change !== "removed" && summary.sizes.markdown;
    const label = title || url;
    return [
      h("p", { class: "label" }, h("bdi", {}, readable ? h("a", { class: "row-link", href: fileAddress(name, path) }, label) : webLink(url, label))),
      title && h("p", { class: "help clipped" }, url),
      detail && h("p", { class: "help" }, detail),
      target && h("p", { class: "help" }, "→ ", webLink(target)),
    ];
  }

  await load();
  return list;
}
