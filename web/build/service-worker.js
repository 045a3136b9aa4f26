// Keeps one build for offline use. Hashed files come from the cache; everything else comes from the
// network while there is one, so a new version is picked up on the next visit.
// `BUILD` is put above this text by offline.ts.

const PREFIX = `scoplab ${self.registration.scope} `;
const CACHE = PREFIX + BUILD.version;

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const { method, url } = event.request;
  if (method === "GET" && url.startsWith(self.registration.scope)) {
    event.respondWith(respond(event.request));
  }
});

async function install() {
  await (await caches.open(CACHE)).addAll(BUILD.files);
  await self.skipWaiting();
}

/** The previous build stays, since a page that is still open may ask for one of its files. */
async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function respond(request) {
  const anyVariant = { ignoreSearch: true, ignoreVary: true };
  if (request.url.startsWith(`${self.registration.scope}assets/`)) {
    return (await caches.match(request, anyVariant)) ?? fetch(request);
  }
  try {
    return await fetch(request);
  } catch {
    return (await caches.match(request, { ...anyVariant, cacheName: CACHE })) ?? Response.error();
  }
}
