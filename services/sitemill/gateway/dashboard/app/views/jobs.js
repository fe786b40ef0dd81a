// All jobs, newest first.

import { withQuery } from "../addresses.js";
import { rateChart } from "../chart.js";
import { capital } from "../format.js";
import { jobList } from "../job-list.js";
import { empty } from "../notices.js";
import { choices, heading, newCrawl } from "../parts.js";
import { rateOf } from "../rates.js";

const MOST_POINTS = 200;
const FILTERS = { active: "queued,running,stalled", published: "published", failed: "failed", cancelled: "cancelled" };

export async function jobsView({ query, signal }) {
  const show = Object.hasOwn(FILTERS, query.show) ? query.show : "";
  const points = [];

  /** Once it is there it stays, so that the table does not jump. */
  function chart(jobs) {
    const rates = jobs.map(rateOf).filter((rate) => rate !== undefined);
    if (rates.length || points.length) points.push([Date.now() / 1000, rates.reduce((sum, rate) => sum + rate, 0)]);
    if (points.length > MOST_POINTS) points.shift();
    const wanted = points.length || jobs.some((job) => job.state === "running");
    return wanted && rateChart("Pages a second in this list", points, true);
  }

  const none = () => show || query.after
    ? empty(`No ${show || "older"} jobs`, "Any that come will appear here.")
    : empty("No jobs yet", "Give sitemill a site, and it turns it into llms.txt and one Markdown file a page.", newCrawl());
  const addressOf = (after) => withQuery("#/jobs", { show, after });
  return [
    heading({ title: "Jobs", actions: newCrawl() }),
    choices("tabs", "State", ["", ...Object.keys(FILTERS)].map((each) => (
      { text: capital(each || "all"), href: withQuery("#/jobs", { show: each }), current: each === show }
    ))),
    await jobList({ filter: { state: FILTERS[show] }, after: query.after, signal, addressOf, none, above: chart }),
  ];
}
