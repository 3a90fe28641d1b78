// The message box: what is typed there is kept until the model has replied to it.
"use strict";

const draftKey = `message ${location.search}`;

addEventListener("input", (event) => {
  if (event.target.id === "message") sessionStorage.setItem(draftKey, event.target.value);
});

addEventListener("htmx:afterRequest", (event) => {
  if (event.detail.elt?.id !== "send" || event.detail.xhr.status >= 300 || event.detail.xhr.status === 0) return;
  sessionStorage.removeItem(draftKey);
  $("#message").value = "";
});

// Every button reloads the page, and a message that got no reply comes back with the turn.
addEventListener("htmx:load", (event) => {
  const box = $("#message");
  if (box.value || (event.target !== document.body && event.target.id !== "chat-turns")) return;
  box.value = sessionStorage.getItem(draftKey) || ($("#unsent")?.value ?? "");
});
