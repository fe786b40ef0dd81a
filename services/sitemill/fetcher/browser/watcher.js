// Runs before a page's own scripts: tells when the page has settled, and reads it.
(() => {
  const QUIET_MS = 100; // without a change, after which a page has settled
  const RESTLESS_MS = 2000; // after which changes that never end, such as a clock's, are not waited for
  const EMPTY_MS = 4000; // for which a page that shows nothing yet is given time
  const TIMER_MS = 2500; // the longest timer that is waited for
  const TIMER_CHAIN = 4; // timers set by timers, beyond which they are taken for a loop
  const HANDOVER_MS = 500; // for a request or a body to get across between the page and the crawler
  const THIN = 200; // characters
  const WAITING = /^\W*$|^\W*(loading|initiali[sz]ing|please wait)|loading\W*$/i;
  const FAILING = /error|failed|went wrong|unable to|could ?n.?t|could not|try again/i;

  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "SharedWorker"]) {
    delete window[name];
  }
  window.open = () => null;
  window.print = () => {};
  if (window !== top) return;

  const later = setTimeout.bind(window);
  const now = performance.now.bind(performance);
  const holds = new Map(); // each with the time at which it no longer counts
  const shadows = new WeakMap();
  let changed = 0;
  let worked = 0;
  let chain = 0;

  const wrap = (owner, name, around) => {
    owner[name] = new Proxy(owner[name], {
      apply: (inner, self, given) => around((...args) => Reflect.apply(inner, self, args), given, self),
    });
  };
  const release = (key) => {
    if (holds.delete(key)) worked = now();
  };
  const changes = new MutationObserver(() => (changed = now()));
  const watch = (root) => changes.observe(root, { childList: true, characterData: true, subtree: true });
  watch(document);

  wrap(Element.prototype, "attachShadow", (attach, given, host) => {
    const root = attach(...given);
    shadows.set(host, root);
    watch(root);
    return root;
  });
  wrap(window, "setTimeout", (set, [action, delay, ...rest]) => {
    if (typeof action !== "function") return set(action, delay, ...rest);
    const depth = chain + 1;
    const id = set(function (...args) {
      release(id);
      chain = depth;
      try {
        action.apply(this, args);
      } finally {
        later(() => (chain = 0)); // not at once: what awaited this timer belongs to its chain
      }
    }, delay, ...rest);
    if (depth <= TIMER_CHAIN && !(delay > TIMER_MS)) holds.set(id, Infinity);
    return id;
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (clear, given) => (holds.delete(given[0]), clear(...given)));
  }
  const handover = (call, given) => {
    const promise = call(...given);
    holds.set(promise, now() + HANDOVER_MS);
    return promise.finally(() => release(promise));
  };
  wrap(window, "fetch", handover);
  for (const name of ["json", "text", "arrayBuffer"]) wrap(Response.prototype, name, handover);
  wrap(XMLHttpRequest.prototype, "send", (send, given, request) => {
    holds.set(request, now() + HANDOVER_MS);
    request.addEventListener("loadend", () => release(request));
    return send(...given);
  });

  const shadowOf = (node) => shadows.get(node) || node.shadowRoot;
  const shownChildren = (node) => {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length ? assigned : (shadowOf(node) || node).childNodes;
  };

  // The start of what the page says besides its chrome.
  const ownText = (node, text = "") => {
    if (node.nodeType === Node.TEXT_NODE) return node.data.trim() ? `${text} ${node.data.trim()}` : text;
    if (/^(script|style|noscript|template|nav|header|footer|aside)$/.test(node.localName)) return text;
    for (const child of shownChildren(node)) {
      if (text.length > THIN) break;
      text = ownText(child, text);
    }
    return text;
  };
  const says = (...patterns) => {
    const text = document.body ? ownText(document.body) : "";
    return text.length <= THIN && patterns.some((pattern) => pattern.test(text));
  };

  // Resolves to whether the page shows anything.
  const quiet = (bound) =>
    new Promise((resolve) => {
      const start = now();
      const look = () => {
        const time = now();
        const busy = document.readyState === "loading" || [...holds.values()].some((until) => until > time);
        const calm = time - Math.max(start, worked) >= QUIET_MS;
        const still = time - changed >= QUIET_MS || time - Math.max(start, worked) >= RESTLESS_MS;
        const settled = !busy && calm && still;
        if (time - start >= bound) resolve(false);
        else if (settled && !says(WAITING)) resolve(true);
        else if (settled && (time >= EMPTY_MS || !document.scripts.length)) resolve(false);
        else later(look, QUIET_MS / 4);
      };
      later(look, QUIET_MS);
    });

  // A copy in a document that runs no scripts, with each shadow tree in the place where it is shown.
  const flattened = (node, inert) => {
    const copy = inert.importNode(node, false);
    for (const child of shownChildren(node)) copy.appendChild(flattened(child, inert));
    return copy;
  };

  const read = (limit) => {
    const inert = document.implementation.createHTMLDocument();
    const shadowed = Array.prototype.some.call(document.querySelectorAll("*"), shadowOf);
    const root = shadowed ? flattened(document.documentElement, inert) : inert.importNode(document.documentElement, true);
    for (const unseen of root.querySelectorAll("noscript, base")) unseen.remove();
    const base = inert.createElement("base");
    base.setAttribute("href", document.baseURI);
    (root.querySelector("head") || root).prepend(base);
    if (window.$docsify) {
      // Its `?id=` names a heading, not another page.
      for (const link of root.querySelectorAll("a[href*='?id=']")) {
        link.setAttribute("href", link.getAttribute("href").replace(/^(#\/[^?]*)\?id=/, "$1#"));
      }
    }
    const html = `<!doctype html>${root.outerHTML}`;
    return { html: html.length > limit ? "" : html.toWellFormed(), url: location.href, broken: says(WAITING, FAILING) };
  };

  Object.defineProperty(window, "__sitemill", { value: Object.freeze({ quiet, read }) });
})();
