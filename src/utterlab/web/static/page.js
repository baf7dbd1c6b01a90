// What every page needs: calling the server, building elements, and showing problems.

import { currentKey, forgetKey } from "./key.js";

export const $ = (id) => document.getElementById(id);

export async function call(method, path, body) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const headers = { Authorization: `Bearer ${await currentKey}`, ...(isJson && { "Content-Type": "application/json" }) };
  const response = await fetch(`/api/${path}`, { method, headers, body: isJson ? JSON.stringify(body) : body }).catch(() => {
    throw new Error("utterlab does not answer. Check that it is still running; what was saved is safe");
  });
  const type = response.headers.get("Content-Type") ?? "";
  const content = await (type.includes("json") ? response.json() : type.includes("audio") ? response.blob() : response.text());
  if (!response.ok) throw new Error(content.error ?? "something went wrong in utterlab; its window says more");
  return content;
}

export function complain(message) {
  $("problem").textContent = message && `${message[0].toUpperCase()}${message.slice(1).replace(/\.$/, "")}.`;
}

// A handler that shows its failure on the page. A second press while it works is ignored, as from a tremor.
export function guarded(action) {
  let isBusy = false;
  return async (event) => {
    event?.preventDefault();
    if (isBusy) return;
    isBusy = true;
    complain("");
    try {
      await action(event);
    } catch (error) {
      complain(error.message);
    } finally {
      isBusy = false;
    }
  };
}

// Children are nodes or text, never markup.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const button = (text, label, action, className = "") =>
  element("button", { type: "button", ariaLabel: label, onclick: guarded(action), className }, text);

export const deleteButton = (what, action) =>
  button("Delete", `Delete ${what}`, () => confirm(`Delete ${what}? This cannot be undone.`) && action(), "danger");

export const tableRow = (...cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function showDocument(frame, html) {
  const fit = () => (frame.style.height = `${frame.contentDocument.documentElement.offsetHeight + 4}px`);
  frame.onload = () => new ResizeObserver(fit).observe(frame.contentDocument.documentElement);
  frame.srcdoc = html;
}

$("delete-all").onclick = guarded(async () => {
  if (!confirm("Delete every conversation, loaded case, patient and recording? This cannot be undone.")) return;
  await call("DELETE", "data");
  location.reload();
});

$("lock").onclick = guarded(async () => {
  try {
    await call("POST", "lock");
  } finally {
    forgetKey(); // the screen is cleared even if the server has stopped
  }
});

call("GET", "data").then(
  ({ folder }) => {
    $("folder").textContent = folder;
    $("storage").hidden = $("lock").hidden = false;
  },
  () => {}, // a page that needs a key says so itself
);
