// What can be told from a job or a summary.

import { h } from "./dom.js";

export const isActive = (job) => ["queued", "running", "stalled"].includes(job.state);
export const savedIn = ({ statuses }) => (statuses.saved ?? 0) + (statuses.kept ?? 0);
export const failedIn = ({ statuses }) => (statuses.failed ?? 0) + (statuses.kept ?? 0);
export const changedIn = ({ changes }) => (changes.new ?? 0) + (changes.changed ?? 0) + (changes.removed ?? 0);

export const PHASES = {
  queued: "Waiting to start",
  starting: "Starting",
  sitemaps: "Reading sitemaps",
  crawling: "Crawling",
  writing: "Writing",
};

export const progressBar = ({ state, progress }) =>
  h("progress", { class: state, max: progress.total || 1, value: progress.done, "aria-label": "Pages done" });
