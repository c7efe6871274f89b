{% load static %}// Keeps a copy of the rating page, so that reloading it without a connection lets the rater carry on.
const PAGE = self.registration.scope;
const FILES = ["{% static 'survey/rater.css' %}", "{% static 'survey/rater.js' %}"];

self.addEventListener("install", (event) => {
  self.skipWaiting();
  event.waitUntil(caches.open(PAGE).then((cache) => cache.addAll([PAGE, ...FILES])));
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const url = new URL(request.url);
  if (request.method !== "GET" || !(url.origin + url.pathname === PAGE || FILES.includes(url.pathname))) return;
  const copy = () => caches.match(request, { cacheName: PAGE, ignoreSearch: true, ignoreVary: true });
  async function received(response) {
    if (response.status >= 500) return (await copy()) ?? response;
    // The next participant on a shared computer must not fall back on the last one's page.
    if (response.ok && request.mode === "navigate" && (await caches.has(PAGE))) {
      await (await caches.open(PAGE)).put(PAGE, response.clone()).catch(() => {});
    }
    return response;
  }
  event.respondWith(fetch(request).then(received, async () => (await copy()) ?? Response.error()));
});
