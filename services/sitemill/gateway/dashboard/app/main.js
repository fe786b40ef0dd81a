// Starts the dashboard: which view each address shows, and the buttons that every view has.

import { send } from "./api.js";
import { showTrouble } from "./notices.js";
import { startRouter } from "./router.js";
import { fileView } from "./views/file.js";
import { jobView } from "./views/job.js";
import { jobsView } from "./views/jobs.js";
import { siteView } from "./views/site.js";
import { sitesView } from "./views/sites.js";
import { submitView } from "./views/submit.js";

const view = document.getElementById("view");

startRouter(view, [
  [/^\/(?:jobs)?$/, jobsView],
  [/^\/jobs\/([\w-]+)$/, jobView],
  [/^\/new$/, submitView],
  [/^\/sites$/, sitesView],
  [/^\/sites\/(\w[\w.-]*)\/files\/(.+)$/, fileView],
  [/^\/sites\/(\w[\w.-]*)(?:\/(failures|changes|llms\.txt|downloads|jobs))?$/, siteView],
]);

document.getElementById("skip").onclick = () => view.focus();

// A choice that agrees with the system's is not kept, so that the dashboard follows the system again.
document.getElementById("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const chosen = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = chosen === system ? "" : chosen;
  localStorage.setItem("theme", dataset.theme);
};

document.getElementById("sign-out").onclick = () =>
  send("DELETE", "session").then(
    () => {
      sessionStorage.clear();
      location.reload();
    },
    (error) => showTrouble(`You are still signed in. ${error.message}`),
  );
