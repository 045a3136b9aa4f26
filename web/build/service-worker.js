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

/** All files or none. The browser's own cache may hold an older page or a 404, so it has to ask. */
async function install() {
  const requests = BUILD.files.map((file) => new Request(file, { cache: "no-cache" }));
  const cache = await caches.open(CACHE);
  try {
    await cache.addAll(requests);
  } catch (error) {
    // Left empty, it would later pass for the previous build.
    if ((await cache.keys()).length === 0) await caches.delete(CACHE);
    throw error;
  }
  await self.skipWaiting();
}

/** The previous build stays, since a page that is still open may ask for one of its files. */
async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function respond(request) {
  if (request.url.startsWith(`${self.registration.scope}assets/`)) {
    return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
  }
  const fetched = await fetch(request, { cache: "no-cache" }).catch(() => Response.error());
  const isDown = fetched.type === "error" || fetched.status >= 500;
  return (isDown && (await storedPage(new URL(request.url).pathname))) || fetched;
}

/** Hosts such as Netlify also serve `page.html` as `page`, and redirect to that. */
async function storedPage(path) {
  const file = path.replace(/\/$/, "/index").replace(/\/[^/.]+$/, "$&.html");
  const stored = await caches.match(file, { ignoreVary: true, cacheName: CACHE });
  // A navigation refuses a response that was redirected.
  return stored && new Response(stored.body, stored);
}
