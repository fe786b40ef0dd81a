// A search box whose text is part of the address.

import { h } from "./dom.js";
import { failure } from "./notices.js";

const TYPING_MS = 250;

/**
 * The box, and what it finds. `find(text, signal)` gives nodes, and `addressOf(text)` the address to bookmark.
 * Typing replaces only the results, so the box keeps its focus.
 */
export async function searchable({ label, text = "", signal, addressOf, find }) {
  let current = new AbortController();
  let timer;
  const run = (wanted) => find(wanted, AbortSignal.any([signal, current.signal]));
  const results = h("div", { class: "stack" }, await run(text));

  async function search() {
    if (signal.aborted) return;
    current.abort();
    const mine = (current = new AbortController());
    const wanted = box.value.trim();
    history.replaceState(null, "", addressOf(wanted));
    results.ariaBusy = "true";
    const nodes = await run(wanted).catch((error) => failure(error, search));
    if (mine.signal.aborted) return;
    results.ariaBusy = null;
    results.replaceChildren(...h("div", {}, nodes).childNodes);
  }

  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_MS);
  }

  const box = h("input", { type: "search", value: text, placeholder: label, "aria-label": label, autocapitalize: "none", oninput });
  return { box, results };
}
