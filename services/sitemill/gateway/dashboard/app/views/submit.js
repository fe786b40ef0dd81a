// The form that starts a job. It offers every option that the API declares, the common ones first.

import { jobAddress } from "../addresses.js";
import { get, send } from "../api.js";
import { h } from "../dom.js";
import { optionField } from "../fields.js";
import { heading } from "../parts.js";

const COMMON = {
  urls: { placeholder: "example.com/docs/**", help: "A URL or a glob; no scheme means https. Part several with spaces." },
  name: { placeholder: "The URL's host", help: "Where the site is published. The same name updates it." },
  depth: { help: "Link hops from the start, or “unlimited”." },
  max_pages: { placeholder: "No limit" },
  driver: { help: "“auto” uses a browser for the pages that need scripts, and “playwright” for all." },
  exclude: { placeholder: "/blog/*", help: "URLs to leave out, one glob a line." },
};
const RARE = {
  auth: { placeholder: "user:password" },
  header: { placeholder: "Name: value", help: "Extra headers, one a line, sent only to the start hosts." },
  sitemap: { help: "Sitemaps to load instead of looking for one, one a line." },
  artifacts: { placeholder: "All three", help: "What to write, one a line: llms.txt, llms-full.txt, markdown." },
};

export async function submitView({ query, signal }) {
  const [api, earlier] = await Promise.all([
    get("openapi.json", {}, signal),
    query.from && get(`jobs/${encodeURIComponent(query.from)}`, {}, signal),
  ]);
  const schemas = api.components.schemas.Site.properties;
  const given = earlier ? { ...earlier.options, name: earlier.name } : {};
  const fieldFor = (name) => optionField(name, schemas[name], given[name], COMMON[name] ?? RARE[name]);
  const common = Object.keys(COMMON).map(fieldFor);
  const rare = Object.keys(schemas).filter((name) => !COMMON[name]).map(fieldFor);
  const fields = [...common, ...rare];
  const problem = h("p", { class: "problem", role: "alert" });
  const button = h("button", { class: "button primary" }, "Start crawl");
  common[0].control.autofocus = true;

  async function onsubmit(event) {
    event.preventDefault();
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    problem.textContent = "";
    for (const field of fields) field.complain("");
    try {
      const job = await send("POST", "jobs", Object.fromEntries(fields.map((field) => [field.name, field.read()])));
      if (!signal.aborted) location.hash = jobAddress(job.id);
    } catch (error) {
      const field = fields.find(({ name }) => name === error.field);
      if (field) field.complain(error.message);
      else problem.textContent = error.message;
      button.ariaDisabled = null;
    }
  }

  const grid = (kind, some) => h("div", { class: `fields ${kind}` }, some.map((field) => field.element));
  const isSwitch = (field) => field.control.type === "checkbox";
  return h("div", { class: "stack narrow" },
    heading({
      above: h("a", { href: "#/jobs" }, "Jobs"),
      title: "New crawl",
      below: earlier && `With the options of an earlier job for ${earlier.name}. Give any password or header again.`,
    }),
    h("form", { class: "card", onsubmit },
      grid("common", common),
      h("details", { open: rare.some(({ name }) => name in given) },
        h("summary", {}, "More options"),
        grid("", rare.filter(isSwitch)),
        grid("", rare.filter((field) => !isSwitch(field))),
      ),
      h("footer", {}, problem, button),
    ),
  );
}
