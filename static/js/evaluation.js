// The main filters apply as they change. Only what the user has set goes into the address.
const form = document.querySelector("form.choices");
const quick = form.querySelector("[data-quick]");
const boxes = [...form.querySelectorAll("[name=measures]")];

quick.addEventListener("change", () => form.requestSubmit());
quick.querySelector("[data-without-script]").hidden = true;
form.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === "" || (name === "seed" && value === "0")) formData.delete(name);
  const untouched = boxes.every((box) => box.checked === box.defaultChecked);
  if (untouched && !new URLSearchParams(location.search).has("measures")) formData.delete("measures");
});
