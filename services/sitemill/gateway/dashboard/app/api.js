// Asks the gateway. Every failure is an ApiError whose message can be shown.

import { fileDownload, withQuery } from "./addresses.js";

const TIMEOUT_MS = 60_000;

class ApiError extends Error {
  constructor(message, status = 0, field = null) {
    super(message);
    Object.assign(this, { status, field });
  }
}

async function ask(url, { signal, ...options }) {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const answer = await fetch(url, {
    ...options,
    headers: { "X-Sitemill-Dashboard": "1" },
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
  }).catch(() => {
    throw new ApiError("The gateway cannot be reached.");
  });
  if (answer.ok) return answer;
  if (answer.status === 401) location.reload(); // the same address now gives the sign-in page
  const problem = await answer.json().catch(() => ({}));
  throw new ApiError(problem.error ?? `The gateway answered with status ${answer.status}.`, answer.status, problem.field);
}

export async function get(path, parameters, signal) {
  return (await ask(withQuery(`v1/${path}`, parameters), { signal })).json();
}

export async function send(method, path, body) {
  const answer = await ask(`v1/${path}`, { method, body: body && JSON.stringify(body) });
  return answer.status === 204 ? null : answer.json();
}

/** A filtered page may be short, so this asks until it has `limit` of the list under `key`, or there are no more. */
export async function gather(path, key, parameters, signal) {
  const items = [];
  let next = parameters.after;
  do {
    const page = await get(path, { ...parameters, after: next }, signal);
    items.push(...page[key]);
    next = page.next;
  } while (next && items.length < parameters.limit);
  return { items, next };
}

/** The start of a file; no more than about `mostCharacters` is downloaded. */
export async function readFile(name, path, mostCharacters, signal) {
  const answer = await ask(fileDownload(name, path), { signal });
  const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  while (text.length <= mostCharacters) {
    const { value, done } = await reader.read();
    if (done) return { text, whole: true };
    text += value;
  }
  await reader.cancel();
  return { text: text.slice(0, mostCharacters), whole: false };
}
