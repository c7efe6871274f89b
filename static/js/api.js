// Swagger UI draws a <main> of its own, and a page may have only one.
const reference = document.getElementById("swagger-ui");
const demote = () => reference.querySelector("main")?.setAttribute("role", "none");
new MutationObserver(demote).observe(reference, { childList: true, subtree: true });
