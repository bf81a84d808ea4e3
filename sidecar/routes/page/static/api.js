// Calls the cluster through the sidecar. The browser adds the viewer's credentials, and asks for them after a 401.

import { counted } from "./dom.js";

// The page is at <root>/_antfacets/ui. fetch refuses a URL with a password in it, so only origin and path are used.
const ROOT = new URL("..", location.origin + location.pathname);

export const UNREACHED = [0, 401, 502, 504]; // a search would fail as well
const BUSY = [408, 429, 503];

export class Failure extends Error {
  constructor(status, error) {
    const cause = error?.root_cause?.[0] ?? error;
    super(typeof cause === "string" ? cause : (cause?.reason ?? ""));
    this.status = status; // 0 if nothing answered
    this.type = cause?.type;
    this.details = JSON.stringify(error ?? "");
  }
}

export function url(index, endpoint, params = {}) {
  const path = index ? `${encodeURIComponent(index)}/${endpoint}` : endpoint;
  return new URL(`${path}?${new URLSearchParams(params)}`, ROOT);
}

export async function call(target, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(target, { ...(body && post), signal }).catch(() => {
    throw new Failure(0);
  });
  const content = await reply
    .text()
    .then((text) => JSON.parse(text, keepDigits))
    .catch(() => null);
  if (!reply.ok || !content) throw new Failure(reply.status, content?.error);
  return content;
}

/** Says what a search left out, if anything. A shard that no node holds is not always counted as failed. */
export function gapIn({ _shards: shards = {}, _clusters: clusters, timed_out: timedOut }) {
  const missing = Math.max(shards.failed, shards.total - shards.successful);
  if (missing) return `Part of the index could not be searched (${missing} of ${counted(shards.total, "shard")}).`;
  if (clusters?.skipped) return "A remote cluster could not be searched.";
  return timedOut ? "The search ran out of time before it had seen every document." : "";
}

/** A call that the page can do without: null if it is refused. It still fails with one of the statuses `fatal`. */
export const lookUp = (target, body, signal, fatal = UNREACHED) =>
  call(target, body, signal).catch((failure) => {
    if (signal.aborted || fatal.includes(failure.status)) throw failure;
    return null;
  });

const answers = new Map();

export const forget = () => answers.clear();

/** A look-up that decides what is searched. Its answer serves every click and page of one search. */
export async function remembered(target, body, signal, alsoFatal = []) {
  const key = JSON.stringify([target, body]);
  if (!answers.get(key)) answers.set(key, await lookUp(target, body, signal, [...UNREACHED, ...BUSY, ...alsoFatal]));
  return answers.get(key);
}

/** JavaScript would round a 64-bit id, so it stays as it was written. */
const keepDigits = (_, value, written) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) ? (written?.source ?? value) : value;
