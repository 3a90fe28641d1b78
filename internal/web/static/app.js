// htmx sends the forms and fetches the live regions. This holds what every page and the other scripts share.
"use strict";

const $ = (selector) => document.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const isPoll = (event) => event.detail.elt?.id === "poll";

// Signing in hands over the key that every action has to carry.
if (location.hash.startsWith("#key=")) {
  localStorage.setItem("key", location.hash.slice("#key=".length));
  history.replaceState(null, "", location.pathname);
}

addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["Nmcp-Key"] = localStorage.getItem("key") ?? "";
});

addEventListener("htmx:afterRequest", (event) => {
  const status = event.detail.xhr.status;
  $("#offline").hidden = status !== 0 && status !== 401;
});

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
