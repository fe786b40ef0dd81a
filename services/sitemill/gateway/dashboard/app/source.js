// Shows a file as the text that it is, with Markdown's headings marked and its link targets clickable.

import { fileDownload } from "./addresses.js";
import { readFile } from "./api.js";
import { h } from "./dom.js";
import { markdownLink } from "./links.js";
import { note } from "./notices.js";

const MOST_CHARACTERS = 300_000;
const FRONT_MATTER = /^---\ntitle: (".*")\nurl: (".*")\n[^]*?\n---\n/;
const TARGET = /(?<=\]\()([^\s()[\]]+)(?=[) ])/;

/** The file's card, and the title and URL of its front matter if it is a page. */
export async function loadSource(name, path, signal) {
  const { text, whole } = await readFile(name, path, MOST_CHARACTERS, signal);
  const [front = "", ...quoted] = text.match(FRONT_MATTER) ?? [];
  const [title, url] = quoted.map((value) => JSON.parse(value));
  const body = text.slice(front.length);
  const card = h("section", { class: "card source" },
    h("header", {},
      h("code", {}, path),
      whole && navigator.clipboard && h("button", { class: "button", onclick: (event) => copy(text, event.target) }, "Copy"),
      h("a", { class: "button", href: fileDownload(name, path), download: path.split("/").at(-1) }, "Download"),
    ),
    !whole && note("busy", "This is the start of a long file. Download it to read the rest."),
    h("pre", {}, h("span", { class: "aside" }, front), /\.(md|txt)$/.test(path) ? marked(body, name, path) : body),
  );
  return { card, title, url };
}

async function copy(text, button) {
  button.textContent = await navigator.clipboard.writeText(text).then(() => "Copied", () => "Not allowed");
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function marked(text, name, path) {
  let fence = "";
  return text.split(/(?<=\n)/).map((line) => {
    const [, marks] = line.match(/^\s*(`{3,}|~{3,})/) ?? [];
    if (fence || marks) {
      fence = fence ? (marks?.startsWith(fence) ? "" : fence) : marks;
      return h("span", { class: "code" }, line);
    }
    const parts = line.split(TARGET).map((part, place) => (place % 2 ? markdownLink(part, name, path) : part));
    return /^#{1,6} /.test(line) ? h("strong", {}, parts) : parts;
  });
}
