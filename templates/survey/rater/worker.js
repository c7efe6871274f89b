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
  event.respondWith(
    fetch(request).then(
      async (response) => (response.status >= 500 && (await copy())) || response,
      async () => (await copy()) ?? Response.error(),
    ),
  );
});
