// htmx sends the forms and fetches the live regions. This decides when a region may change.
"use strict";

const $ = (selector) => document.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const isPoll = (event) => event.detail.elt?.id === "poll";

// How long a pointer counts as aiming after it has moved, and how long a button that has just appeared ignores clicks.
const AIMING = 3000;
const SETTLING = 600;

let movedAt = -AIMING;
let settledAt = 0;
let insisted = false;
let heldBack = false;
let opened = [];

// Signing in hands over the key that every action has to carry.
if (location.hash.startsWith("#key=")) {
  localStorage.setItem("key", location.hash.slice("#key=".length));
  history.replaceState(null, "", location.pathname);
}

addEventListener("pointermove", () => (movedAt = performance.now()));

// inUse reports whether replacing a region would take something from under the user.
function inUse(region) {
  const aimedAt = performance.now() - movedAt < AIMING && $("main button:hover");
  const selection = getSelection();
  return (
    region.querySelector("[data-decision], .htmx-request:not(#plan-text)") ||
    region.querySelector(":focus-visible") ||
    all("input:not([type=checkbox]), textarea", region).some((control) => control.value !== control.defaultValue) ||
    (!selection.isCollapsed && region.contains(selection.anchorNode)) ||
    (aimedAt && region.closest("main") && region.compareDocumentPosition(aimedAt) & Node.DOCUMENT_POSITION_FOLLOWING)
  );
}

// isSuperseded reports whether a region shows something that has been replaced, as a plan in the chat can be.
function isSuperseded(region, fragment) {
  const about = (root) => root.querySelector("[data-about]")?.dataset.about;
  return about(region) !== about(fragment);
}

addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["Nmcp-Key"] = localStorage.getItem("key") ?? "";
  if (!isPoll(event)) return;
  if (document.hidden) return event.preventDefault();
  event.detail.parameters.have = all("[data-version]").map((region) => region.dataset.version);
  heldBack = false;
});

addEventListener("htmx:oobBeforeSwap", (event) => {
  const region = event.detail.target;
  if (!region.dataset.version) return;
  // A warning of something left held does not wait.
  if (!insisted && region.id !== "abandoned" && inUse(region) && !isSuperseded(region, event.detail.fragment)) {
    event.detail.shouldSwap = false;
    heldBack = true;
    return;
  }
  opened = all("details[id][open]").map((details) => details.id);
  if (region.id === "abandoned" || event.detail.fragment.querySelector("[data-decision]")) {
    settledAt = performance.now() + SETTLING;
  }
});

addEventListener("htmx:oobAfterSwap", () => {
  for (const id of opened.splice(0)) document.getElementById(id)?.setAttribute("open", "");
});

addEventListener("htmx:afterRequest", (event) => {
  const status = event.detail.xhr.status;
  $("#offline").hidden = status !== 0 && status !== 401;
  if (!isPoll(event)) return;
  $("#changed").hidden = !heldBack;
  insisted = false;
});

addEventListener("click", (event) => {
  if (event.isTrusted && event.target.closest("[data-decision] button") && performance.now() < settledAt) {
    event.preventDefault();
  } else if (event.target.closest("#changed button")) {
    insisted = true;
    $("main").focus({ preventScroll: true });
    htmx.trigger("#poll", "now");
  } else if (event.target.closest("[data-line]")) {
    goToLine(Number(event.target.closest("[data-line]").dataset.line));
  }
}, true);

function goToLine(line) {
  const editor = $("#plan-text");
  const lines = editor.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  editor.setSelectionRange(start, start + (lines[line - 1] ?? "").length);
  editor.focus();
  editor.scrollTop = (editor.scrollHeight * (line - 4)) / lines.length;
}

function numberLines() {
  const editor = $("#plan-text");
  if (!editor) return;
  $("#line-numbers").textContent = editor.value.split("\n").map((_, i) => i + 1).join("\n") + "\n\n\n";
  $("#line-numbers").scrollTop = editor.scrollTop;
}

addEventListener("htmx:load", numberLines);
addEventListener("input", numberLines);
addEventListener("scroll", (event) => {
  if (event.target.id === "plan-text") $("#line-numbers").scrollTop = event.target.scrollTop;
}, true);

addEventListener("htmx:load", (event) => {
  if (event.target === document.body || event.target.id === "chat-turns") $("#turns")?.scrollTo(0, $("#turns").scrollHeight);
});

// Enter sends a message, as in other chats.
addEventListener("keydown", (event) => {
  if (event.target.id === "message" && event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});
