// The pieces that several views are made of.

import { h } from "./dom.js";
import { ago, capital, moment } from "./format.js";

export const heading = ({ above, title, beside, below, actions }) =>
  h("header", { class: "heading" },
    h("div", {},
      above && h("p", { class: "help" }, above),
      h("div", { class: "title" }, h("h1", { dir: "auto" }, title), beside),
      below && h("p", { class: "below" }, below),
    ),
    h("div", { class: "actions" }, actions),
  );

export const newCrawl = () => h("a", { class: "button primary", href: "#/new" }, "New crawl");
export const badge = (state) => h("span", { class: `badge ${state}` }, capital(state));
export const time = (iso) => h("time", { datetime: iso, title: moment(iso) }, ago(iso));

/** Each figure is a label, a value and perhaps a tone. */
export const figures = (list) =>
  h("dl", { class: "card figures", "data-key": "figures" },
    list.map(([label, value, tone]) => h("div", {}, h("dt", {}, label), h("dd", { class: tone || null }, value))),
  );

/** Links of which one is current. `kind` is "tabs" or "chips". */
export const choices = (kind, label, list) =>
  h("nav", { class: kind, "aria-label": label },
    list.map(({ text, href, current, tally }, place) =>
      h("a", { id: `${kind}-${place}`, href, "aria-current": current && "true" }, text, tally && [" ", h("small", {}, tally)]),
    ),
  );

/** Each column is a class and a heading; each row is a key and its cells. */
export const table = (kind, columns, rows) =>
  h("table", { class: `card ${kind}`, "data-key": "table" },
    h("thead", {}, h("tr", {}, columns.map(([name, text]) => h("th", { class: name, scope: "col" }, text)))),
    h("tbody", {}, rows.map(([key, ...cells]) =>
      h("tr", { "data-key": key }, cells.map((cell, place) => h("td", { class: columns[place][0] }, cell))),
    )),
  );
