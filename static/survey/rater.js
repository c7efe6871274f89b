// Shows each next phrase at once, and keeps every answer on the device until the server has confirmed it.
// Without this script, the same form posts each answer and gets a new page.
"use strict";
(() => {
  const RETRY_MS = [1000, 2000, 4000, 8000], TIMEOUT_MS = 15000, BATCH = 200;
  const $ = (id) => document.getElementById(id);
  const fill = (text, values) => text.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
  // A browser may forbid or fill its storage. Answers then wait in memory.
  const attempt = (action) => { try { return action(); } catch { return null; } };

  async function forget(token) {
    attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(token)).forEach((key) => localStorage.removeItem(key)));
    const worker = await navigator.serviceWorker?.getRegistration();
    if (worker) await Promise.all([caches.delete(worker.scope), worker.unregister()]);
  }

  // Back must not bring up a page that the run has left behind.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  if (document.body.dataset.forget) forget(document.body.dataset.forget).catch(() => {});
  if (!$("run")) return;

  const run = JSON.parse($("run").textContent);
  const { items, texts, total } = run;
  const form = $("rating");
  const buttons = [...form.querySelectorAll("[name=rating]")];
  const answered = (item) => item.version > 0;
  const unsent = () => items.filter((item) => item.unsent);
  const firstOpen = () => { const at = items.findIndex((item) => !answered(item)); return at < 0 ? items.length : at; };
  let at, shownAt, sending = false, failures = 0, timer, reading, leaving = false, stored = true;

  // One key an answer, so that two tabs never overwrite each other's queue. Whatever is newer than the server's
  // copy is sent again, which does no harm if it had arrived.
  const keyOf = (item) => `${run.token}:${item.position}`;
  function recall(item) {
    const kept = attempt(() => JSON.parse(localStorage.getItem(keyOf(item))));
    if (kept && kept.version > item.version) Object.assign(item, kept, { unsent: true });
  }
  function keep(item) {
    const { rating, seconds, version } = item;
    stored = attempt(() => !localStorage.setItem(keyOf(item), JSON.stringify({ rating, seconds, version })));
  }

  function show(index) {
    at = index;
    const item = items[at];
    form.hidden = $("carry-on").hidden = !item;
    $("sending").hidden = Boolean(item);
    $("bar").value = total - items.filter((item) => item.position > 0 && !answered(item)).length;
    if (!item) return;
    $("phrase").textContent = item.phrase;
    $("phrase").classList.toggle("long", item.phrase.length > run.longPhrase);
    $("example").textContent = item.example;
    $("place").textContent = item.position > 0 ? fill(texts.progress, { number: item.position, total }) : texts.practice;
    $("left").textContent = item.position > 0 ? fill(texts.time_left, { minutes: minutesLeft() }) : "";
    for (const button of buttons) {
      button.setAttribute("aria-pressed", answered(item) && button.value === String(item.rating ?? ""));
    }
    for (const [button, disabled] of [[$("back"), at === 0], [$("forward"), !answered(item)]]) {
      if (disabled && document.activeElement === button) $("phrase").focus();
      button.disabled = disabled;
    }
    shownAt = performance.now();
    form.classList.add("unread");
    clearTimeout(reading);
    reading = setTimeout(() => form.classList.remove("unread"), run.readingMs);
  }

  function minutesLeft() {
    const paces = items.filter((item) => item.seconds).map((item) => item.seconds).sort((a, b) => a - b);
    const pace = paces.length >= 8 ? paces[paces.length >> 1] : run.secondsPerItem;
    return Math.max(Math.ceil((items.length - firstOpen()) * pace / 60), 1);
  }

  function answer(button) {
    // The timer and the clock can differ by a moment, and whichever ends the wait first counts.
    const unread = form.classList.contains("unread") && performance.now() - shownAt < run.readingMs;
    if (!button || unread) return;
    const item = items[at], rating = button.value ? Number(button.value) : null;
    recall(item);
    const seconds = Math.round(performance.now() - shownAt) / 1000;
    // The server keeps the highest version, so a late copy of an old answer cannot undo a correction.
    Object.assign(item, { rating, seconds, version: Math.max(Date.now(), item.version + 1), unsent: !run.preview });
    if (!run.preview) keep(item);
    forward();
  }

  function forward() {
    show(Math.min(at + 1, firstOpen()));
    send();
  }

  function leave(query = "") {
    leaving = true;
    location.replace(run.preview ? "?stage=finished" : `./${query}`);
  }

  async function send() {
    if (sending || leaving) return;
    clearTimeout(timer);
    const batch = unsent().slice(0, BATCH).map(({ position, rating, seconds, version }) => ({ position, rating, seconds, version }));
    if (!batch.length) return at === items.length && leave();
    sending = true;
    const state = await post(batch);
    sending = false;
    failures = state ? 0 : failures + 1;
    $("waiting").hidden = !failures;
    $("leaving").hidden = Boolean(failures);
    if (!state) return void (timer = setTimeout(send, RETRY_MS[Math.min(failures, RETRY_MS.length) - 1]));
    if (state === "refused") return leave("?refused");
    for (const sent of batch) {
      const item = items.find((item) => item.position === sent.position);
      if (item.version === sent.version) item.unsent = false;
    }
    // Another tab or device may have answered the rest.
    return state === "finished" && firstOpen() < items.length ? leave() : send();
  }

  // The run's state once the batch is saved, "refused" if it takes no more answers, or null to try again.
  async function post(answers) {
    const stop = new AbortController();
    const timeout = setTimeout(() => stop.abort(), TIMEOUT_MS);
    try {
      const response = await fetch("answers/", {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ token: run.token, answers }),
        keepalive: true,
        signal: stop.signal,
      });
      // A proxy or a Wi-Fi sign-in page may answer too, so only the server's own word counts.
      return (await response.json()).state ?? null;
    } catch {
      return null;
    } finally {
      clearTimeout(timeout);
    }
  }

  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (button === $("back")) show(at - 1);
    else if (button === $("forward")) forward();
    else answer(button);
  });
  let sign = "";
  addEventListener("keydown", (event) => {
    if (form.hidden || event.ctrlKey || event.altKey || event.metaKey || event.key === "Shift") return;
    // By place as well as by character: the digits of a Slovak or French keyboard need Shift.
    const digit = /^\d$/.exec(event.key)?.[0] ?? /^Digit(\d)$/.exec(event.code)?.[1];
    if (event.repeat) return void ((digit || event.key === "Enter") && event.preventDefault());
    if (digit) answer(buttons.find((button) => button.value === sign + digit));
    else if (["Backspace", "ArrowLeft"].includes(event.key) && at > 0) show(at - 1);
    else if (event.key === "ArrowRight" && answered(items[at])) forward();
    sign = event.key === "-" && !digit ? "-" : "";
  });
  addEventListener("online", send);
  addEventListener("beforeunload", (event) => !stored && !leaving && unsent().length && event.preventDefault());

  if (!run.preview) {
    items.forEach(recall);
    navigator.serviceWorker?.register("worker.js").catch(() => {});
  }
  const correcting = items.findIndex((item) => item.position === run.correcting);
  show(correcting < 0 ? firstOpen() : correcting);
  send();
})();
