// Shows the view that the address names, and stops the one before it.

import { h } from "./dom.js";
import { empty, failure, loading, showTrouble } from "./notices.js";

const PATIENCE_MS = 200;

/** A route is a pattern and an async function from `{query, signal}` and the pattern's groups to nodes. */
export function startRouter(container, routes) {
  let current;

  async function show(event) {
    current?.abort();
    const { signal } = (current = new AbortController());
    const [, path, search] = location.hash.match(/^#?([^?]*)(.*)$/s);
    const focused = document.activeElement.id;
    const slow = setTimeout(() => signal.aborted || container.replaceChildren(loading()), event ? PATIENCE_MS : 0);
    showTrouble("");
    markSection(path || "/");
    const context = { query: Object.fromEntries(new URLSearchParams(search)), signal };
    const nodes = await render(path || "/", context).catch((error) => failure(error, show, "h1"));
    clearTimeout(slow);
    if (signal.aborted) return;
    container.replaceChildren(h("div", { class: "stack" }, nodes));
    document.title = `${container.querySelector("h1").textContent} · sitemill`;
    const same = focused && container.querySelector(`a#${CSS.escape(focused)}`);
    if (!same) scrollTo(0, 0);
    (same || container.querySelector("[autofocus]") || (event && container))?.focus({ preventScroll: true });
  }

  async function render(path, context) {
    for (const [pattern, view] of routes) {
      const match = path.match(pattern);
      if (match) return view(context, ...match.slice(1).map((part) => part && decodeURIComponent(part)));
    }
    const back = h("a", { class: "button", href: "#/jobs" }, "Go to the jobs");
    return empty("Nothing here", "The dashboard has no view at this address.", back, "h1");
  }

  addEventListener("hashchange", show);
  show();
}

function markSection(path) {
  const section = path.startsWith("/sites") ? "#/sites" : "#/jobs";
  for (const link of document.querySelectorAll(".top nav a")) link.ariaCurrent = link.hash === section ? "true" : null;
}
