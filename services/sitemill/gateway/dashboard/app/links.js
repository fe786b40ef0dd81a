// The only place where an address from a crawled site becomes a link.

import { fileAddress } from "./addresses.js";
import { h } from "./dom.js";

/** A link for http and https; any other address stays text. */
export function webLink(url, text = url) {
  if (!/^https?:\/\//i.test(url)) return text;
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, text);
}

/** A target in the file at `path`. One that names another of the site's files opens in the dashboard. */
export function markdownLink(target, name, path) {
  const [relative] = target.split("#");
  if (!/^[^:/\\][^:\\]*\.(md|txt)$/.test(relative)) return webLink(target);
  const parts = path.split("/").slice(0, -1);
  try {
    for (const part of decodeURIComponent(relative).split("/")) {
      if (part === "..") parts.pop();
      else if (part !== ".") parts.push(part);
    }
  } catch {
    return target; // a stray percent sign
  }
  return h("a", { href: fileAddress(name, parts.join("/")) }, target);
}
