// Keeps a view up to date for as long as it is shown.

import { showTrouble } from "./notices.js";

const RETRY_MS = 3000;

/**
 * Awaits the first `refresh`, and repeats it in the background. It gives the milliseconds until the next, or 0 to
 * stop. A slow gateway is asked less often, and a hidden tab asks nothing.
 */
export async function poll(signal, refresh) {
  async function again() {
    if (signal.aborted) return;
    if (document.hidden) return document.addEventListener("visibilitychange", again, { once: true, signal });
    const started = performance.now();
    let wait = RETRY_MS;
    let trouble = "";
    try {
      wait = await refresh();
    } catch (error) {
      trouble = `${error.message} What you see may be out of date; trying again.`;
    }
    if (signal.aborted) return;
    showTrouble(trouble);
    if (wait) setTimeout(again, Math.max(wait, 2 * (performance.now() - started)));
  }

  const wait = await refresh();
  if (wait) setTimeout(again, wait);
}
