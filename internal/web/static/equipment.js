// What the Equipment page does in the browser. It uses the helpers of app.js and live.js.
"use strict";

const squash = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

// A tab that nobody is looking at does not read the station, and catches up when somebody does.
addEventListener("htmx:configRequest", (event) => {
  if (document.hidden && event.detail.elt.matches("[data-refreshes]")) event.preventDefault();
});

document.addEventListener("visibilitychange", () => {
  if (!document.hidden) all("[data-refreshes]").forEach((part) => htmx.trigger(part, "now"));
});

// Values that can no longer be refreshed must not stay on as if they were live.
addEventListener("htmx:sendError", (event) => {
  if (event.detail.elt.matches("[data-refreshes]")) event.detail.elt.textContent = "The values cannot be read, because nmcp ui does not answer.";
});

addEventListener("input", (event) => {
  if (!event.target.matches("[data-filters]")) return;
  for (const option of all(".options label", event.target.closest("[data-list]"))) {
    option.hidden = !squash(option.textContent).includes(squash(event.target.value));
  }
});

// Enter in a list's search would save the answer.
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-filters]")) event.preventDefault();
});

addEventListener("click", (event) => {
  const ticks = event.target.dataset?.ticks;
  if (!ticks) return;
  for (const option of all(".options label", event.target.closest("[data-list]"))) {
    option.control.checked = ticks === "all" && (option.control.checked || !option.hidden);
  }
});

addEventListener("change", (event) => {
  if (event.target.matches("[data-submits]")) event.target.form.requestSubmit();
});

for (const field of all("[data-zones]")) {
  field.list.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
}

// Saving one answer loads the page again, so what was entered for the other questions is carried over.
const isTick = (control) => control.type === "checkbox" || control.type === "radio";
const answerControls = () => all("[data-question] input[name]:not([type=hidden])");
const answerKey = (control) => JSON.stringify([control.form.getAttribute("hx-post"), control.name, isTick(control) && control.value]);

addEventListener("htmx:beforeOnLoad", (event) => {
  const saved = event.detail.elt;
  if (!saved.matches("[data-question]") || !event.detail.xhr.getResponseHeader("HX-Redirect")) return;
  const entered = answerControls().filter((control) => control.form !== saved && isChanged(control));
  sessionStorage.setItem("answers", JSON.stringify(entered.map((control) => [answerKey(control), isTick(control) ? control.checked : control.value])));
});

const carriedAnswers = new Map(JSON.parse(sessionStorage.getItem("answers")));
sessionStorage.removeItem("answers");
for (const control of answerControls().filter((control) => carriedAnswers.has(answerKey(control)))) {
  control[isTick(control) ? "checked" : "value"] = carriedAnswers.get(answerKey(control));
}
