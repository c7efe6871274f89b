// Only the filters that the user has set go into the address.
const form = document.querySelector("form.choices");
const boxes = [...form.querySelectorAll("[name=measures]")];

form.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === "" || (name === "seed" && value === "0")) formData.delete(name);
  const untouched = boxes.every((box) => box.checked === box.defaultChecked);
  if (untouched && !new URLSearchParams(location.search).has("measures")) formData.delete("measures");
});
