// Calls the cluster through the sidecar. The browser adds the viewer's credentials, and asks for them after a 401.

// The page is at <root>/_antfacets/ui. fetch refuses a URL with a password in it, so only origin and path are used.
const ROOT = new URL("..", location.origin + location.pathname);

export class Failure extends Error {
  constructor(status, error) {
    const cause = error?.root_cause?.[0] ?? error;
    super(typeof cause === "string" ? cause : (cause?.reason ?? ""));
    this.status = status; // 0 if nothing answered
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
  const content = await reply.json().catch(() => null);
  if (!reply.ok || !content) throw new Failure(reply.status, content?.error);
  return content;
}

/** The names that can be searched. There are none for a viewer who may not list them. */
export async function indices() {
  const found = await call(url("", "_resolve/index/*")).catch(() => ({}));
  const names = [found.indices, found.aliases, found.data_streams].flatMap((kind) => kind ?? []).map((one) => one.name);
  return names.filter((name) => !name.startsWith(".")).sort();
}

const knownFields = new Map();

/** An index's text fields. There are none for a viewer who may not read mappings. */
export async function textFields(index) {
  if (!knownFields.has(index)) {
    const found = await call(url(index, "_field_caps", { fields: "*" })).catch(() => null);
    if (!found?.fields) return [];
    const isText = (name) => Object.keys(found.fields[name]).some((type) => /text|search_as_you_type/.test(type));
    knownFields.set(index, Object.keys(found.fields).filter(isText).sort());
  }
  return knownFields.get(index);
}
