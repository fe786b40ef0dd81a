// A site's artifacts, to read or download.

import { fileAddress, fileDownload, siteDownload } from "../addresses.js";
import { h } from "../dom.js";
import { bytes, compact, count } from "../format.js";
import { table } from "../parts.js";

const FILES = [
  ["llms.txt", "The index of the pages"],
  ["llms-full.txt", "Every page in one file"],
  ["manifest.jsonl", "What became of each URL"],
  ["summary.json", "Counts, sizes and times"],
];

export async function downloadsTab({ name, summary: { sizes } }) {
  const row = (label, about, href, file) => [
    file,
    [h("p", { class: "label" }, label), h("p", { class: "help" }, about)],
    h("a", { class: "button", href, download: file, "aria-label": `Download ${file}` }, "Download"),
  ];
  const measured = (size) => (size ? ` · ${bytes(size.bytes)} · ${compact(size.tokens)} tokens` : "");
  const pages = sizes.markdown ? `${count(sizes.markdown.files, "Markdown file")} and the files below` : "The files below";
  const files = FILES.filter(([path]) => sizes[path] || !path.endsWith(".txt")).map(([path, about]) =>
    row(h("a", { href: fileAddress(name, path) }, path), about + measured(sizes[path]), fileDownload(name, path), path),
  );
  return [
    table("files", [["name", "File"], ["get", "Save"]], [row(`${name}.zip`, pages, siteDownload(name), `${name}.zip`), ...files]),
    h("p", { class: "help" }, "To keep a folder up to date, run ", h("code", {}, `sitemill pull ${name}`), "."),
  ];
}
