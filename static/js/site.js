// Small conveniences, each switched on by a data attribute. Every form works without them.
const all = (selector) => document.querySelectorAll(selector);

for (const box of all("[data-job]")) {
  const poll = async () => {
    try {
      const job = await (await fetch(box.dataset.job)).json();
      // A page that answered a POST names the form to send again, since reloading would lose what was typed.
      const form = document.getElementById(box.closest("[data-resend]")?.dataset.resend);
      if (!job.active && form) return form.requestSubmit();
      if (!job.active) return location.replace(location.pathname + location.search);
      box.querySelector("progress").value = job.share;
      box.querySelector("[data-stage]").textContent = job.stage;
    } catch {
      box.querySelector("[data-stage]").textContent = "Waiting for the server";
    }
    setTimeout(poll, 600);
  };
  setTimeout(poll, 300);
}

for (const form of all("form[data-submit-on-change]")) {
  form.addEventListener("change", () => form.requestSubmit());
  for (const button of form.querySelectorAll("[data-without-script]")) button.hidden = true;
}

for (const button of all("[data-copy]")) {
  button.addEventListener("click", async () => {
    const input = document.getElementById(button.dataset.copy);
    input.select();
    await navigator.clipboard.writeText(input.value);
    button.textContent = "Copied";
  });
}

// A slow answer gets a moving bar, so that nobody wonders whether the click counted.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post" || "download" in form.dataset) return;
  const bar = Object.assign(document.createElement("progress"), { ariaLabel: "Working", className: "working" });
  const timer = setTimeout(() => form.append(bar), 700);
  addEventListener("pagehide", () => (clearTimeout(timer), bar.remove()), { once: true });
});

if (all("[data-chart]").length) import("./charts.js");
