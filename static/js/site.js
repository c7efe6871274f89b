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
  if (!button.matches?.(".copy button")) return;
  button.previousElementSibling.select();
  // Browsers have navigator.clipboard only over HTTPS, and a classroom's address is plain HTTP.
  button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
});

// A slow answer gets a moving bar, so that nobody wonders whether the click counted. A download leaves the page
// where it is, so nothing would take its bar away.
window.navigation?.addEventListener("navigate", ({ sourceElement, hashChange, signal }) => {
  if (!sourceElement || hashChange || sourceElement.closest("[download], [data-download]")) return;
  const bar = progressBar("Working", "working");
  const timer = setTimeout(() => document.querySelector("main").append(bar), 500);
  const stop = () => (clearTimeout(timer), bar.remove());
  signal.addEventListener("abort", stop);
  addEventListener("pagehide", stop);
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

if (all("[data-chart]").length) import("../shared/charts.js");
