// What stands in for content that is absent, on its way or failed.

import { h } from "./dom.js";
import { capital } from "./format.js";

export const loading = () =>
  h("div", { class: "card skeleton", role: "status", "aria-label": "Loading" }, Array.from({ length: 5 }, () => h("i")));

export const empty = (title, text, action, heading = "h2") =>
  h("div", { class: "card empty", "data-key": "empty" }, h(heading, {}, title), h("p", {}, text), action);

export function failure(error, retry, heading) {
  const text = capital(error.field ? `${error.field}: ${error.message}` : error.message);
  if (error.status === 404 || error.status === 422 || error instanceof URIError) {
    return empty("Not found", text, h("a", { class: "button", href: "#/jobs" }, "Go to the jobs"), heading);
  }
  return empty("This could not be loaded", text, h("button", { class: "button", onclick: retry }, "Try again"), heading);
}

/** `tone` is "bad", "warn" or "busy". */
export const note = (tone, ...content) => h("p", { class: `note ${tone}` }, content);

/** Lies over the view until it is given no text. */
export function showTrouble(text) {
  const line = document.getElementById("trouble");
  if (line.textContent !== text) line.textContent = text;
}
