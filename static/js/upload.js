// Sends a corpus with a progress bar. A folder, or a great many files, goes as one tar archive: a form would
// drop the folders' names, and the server would have to keep every file open.
const form = document.querySelector("[data-upload]");
const { files, folder } = form.elements;
const MOST_LOOSE_FILES = 100;
const BLOCK = 512;
const encoder = new TextEncoder();

function header(size, type) {
  const block = new Uint8Array(BLOCK);
  const put = (text, at) => block.set(encoder.encode(text), at);
  put("file", 0);
  put(size.toString(8).padStart(11, "0"), 124);
  put(" ".repeat(8) + type, 148);
  put("ustar\x0000", 257);
  put(block.reduce((sum, byte) => sum + byte).toString(8).padStart(6, "0") + "\0", 148);
  return block;
}

// A record of the pax format starts with its own length.
function record(text) {
  const rest = encoder.encode(text).length + 2;
  return `${rest + String(rest + String(rest).length).length} ${text}\n`;
}

const padding = (size) => new Uint8Array((BLOCK - (size % BLOCK)) % BLOCK);

function tar(files, name) {
  const path = (file) => file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name;
  const parts = files.sort((a, b) => (path(a) < path(b) ? -1 : 1)).flatMap((file) => {
    const facts = encoder.encode(record(`path=${path(file)}`) + record(`size=${file.size}`));
    return [header(facts.length, "x"), facts, padding(facts.length), header(0, "0"), file, padding(file.size)];
  });
  return new File([...parts, new Uint8Array(2 * BLOCK)], `${name}.tar`);
}

function send(event) {
  event.preventDefault();
  const data = new FormData(form);
  const [loose, inFolder] = [[...files.files], [...folder.files]];
  if (inFolder.length) data.set("files", tar(inFolder, inFolder[0].webkitRelativePath.split("/")[0]));
  else if (loose.length > MOST_LOOSE_FILES) data.set("files", tar(loose, `${loose.length} files`));

  const [bar, button, problem] = ["progress", "button", "[data-problem]"].map((part) => form.querySelector(part));
  const showBusy = (busy, text = "") => {
    [bar.hidden, button.disabled, problem.hidden, problem.textContent] = [!busy, busy, !text, text];
  };
  const request = new XMLHttpRequest();
  request.open("POST", location.pathname);
  request.responseType = "document";
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onerror = () => showBusy(false, "The upload broke off. The connection failed, or the corpus is past the server's limit.");
  request.onload = () => {
    if (request.status === 200 && new URL(request.responseURL).pathname !== location.pathname) {
      showBusy(false);
      return location.assign(request.responseURL);
    }
    const reason = request.response?.querySelector(request.status === 200 ? ".field-error" : "main section p");
    showBusy(false, reason?.textContent ?? `The server refused the upload (${request.status} ${request.statusText}).`);
  };
  showBusy(true);
  request.send(data);
}

form.querySelector("[data-folder]").hidden = false;
folder.addEventListener("change", () => ([files.value, files.required] = ["", !folder.files.length]));
files.addEventListener("change", () => ([folder.value, files.required] = ["", true]));
form.addEventListener("submit", send);
