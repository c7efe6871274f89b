// Small conveniences, each switched on by a data attribute. Every form works without them.
const all = (selector) => document.querySelectorAll(selector);
const progressBar = (ariaLabel, className = "") => Object.assign(document.createElement("progress"), { ariaLabel, className });

for (const box of all("[data-job]")) {
  const poll = async () => {
    try {
      const job = await (await fetch(box.dataset.job)).json();
      // Where the address gives a download, this page stays.
      box.querySelector("progress").value = job.active ? job.share : 1;
      box.querySelector("[data-stage]").textContent = job.active ? job.stage : "Finished";
      if (!job.active) return location.replace(location.pathname + location.search);
    } catch {
      box.querySelector("[data-stage]").textContent = "Waiting for the server";
    }
    setTimeout(poll, 600);
  };
  setTimeout(poll, 300);
}

// On a slow connection, a field can be changed before any script listens.
export const isEdited = (part) =>
  [...part.querySelectorAll("input, textarea, select")].some((field) => {
    if (field.options) return field.selectedIndex !== Math.max([...field.options].findIndex((one) => one.defaultSelected), 0);
    return field.checked !== field.defaultChecked || (field.type !== "checkbox" && field.value !== field.defaultValue);
  });

for (const part of all("[data-submit-on-change]")) {
  part.addEventListener("change", () => part.closest("form").requestSubmit());
  // Sending an edited form unasked would trap the Back button, which brings back what was typed.
  for (const button of part.querySelectorAll("[data-without-script]")) button.hidden = !isEdited(part);
}

document.addEventListener("click", ({ target: button }) => {
  if (!button.dataset?.copy) return;
  document.getElementById(button.dataset.copy).select();
  // Browsers have navigator.clipboard only over HTTPS, and a classroom's address is plain HTTP.
  button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
});

for (const button of all("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}

// A slow answer gets a moving bar, so that nobody wonders whether the click counted. A download leaves the page
// where it is, so nothing would take its bar away.
const bar = progressBar("Working", "working");
let barTimer;
function awaitPage() {
  clearTimeout(barTimer);
  barTimer = setTimeout(() => document.querySelector("main").append(bar), 500);
}
const stopWaiting = () => (clearTimeout(barTimer), bar.remove());
addEventListener("pagehide", stopWaiting);
addEventListener("keydown", (event) => event.key === "Escape" && stopWaiting());
document.addEventListener("submit", ({ defaultPrevented, target: form }) => {
  if (!defaultPrevented && !("download" in form.dataset)) awaitPage();
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const scrolls = link.hash && link.pathname === location.pathname && link.search === location.search;
  const downloads = link.hasAttribute("download") || new URLSearchParams(link.search).has("download");
  if (link.origin === location.origin && !link.target && !scrolls && !downloads) awaitPage();
});

// A section that takes long is replaced with the same section of the page that its link leads to.
for (const section of all("[data-later]")) {
  const link = section.querySelector("a");
  const counting = progressBar("Counting");
  link.replaceWith(counting);
  fetch(link.href)
    .then((answer) => answer.text())
    .then((text) => section.replaceWith(document.adoptNode(new DOMParser().parseFromString(text, "text/html").getElementById(section.id))))
    .catch(() => counting.replaceWith(link));
}

if (all("[data-chart]").length) import("./charts.js");
