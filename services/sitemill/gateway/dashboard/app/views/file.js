// One of a site's files, such as a page.

import { siteAddress } from "../addresses.js";
import { h } from "../dom.js";
import { webLink } from "../links.js";
import { heading } from "../parts.js";
import { loadSource } from "../source.js";

export async function fileView({ signal }, name, path) {
  const { card, title, url } = await loadSource(name, path, signal);
  const above = [h("a", { href: "#/sites" }, "Sites"), " / ", h("a", { href: siteAddress(name) }, name)];
  return [heading({ above, title: title || path, below: url && webLink(url) }), card];
}
