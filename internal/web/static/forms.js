// The forms that start a plan and answer a question. A field's text is all that is sent: a list only edits it.
"use strict";

const controlOf = (picker) => picker.closest("[data-field]").querySelector("[name]");

// namesIn reads a field as the server does, where a name that has a comma stands in double quotes.
function namesIn(text) {
  if (text.trim().startsWith("[")) text = text.replace(/[[\]]/g, "");
  const entries = text.match(/\s*"(?:[^"]|"")*"|[^,\n]+/g) ?? [];
  return entries.map((entry) => entry.trim().replace(/^"(.*)"$/, "$1").replaceAll('""', '"')).filter(Boolean);
}

const quoted = (name) => (/[,"]/.test(name) ? `"${name.replaceAll('"', '""')}"` : name);

// spelling leaves out letter case and separators, but keeps VAV-1-11 from VAV-11-1.
const spelling = (text) => text.toLowerCase().replace(/(?<=\d)[^\p{L}\d]+(?=\d)/gu, "\0").replace(/[^\p{L}\d\0]/gu, "");

function showPicked(picker) {
  const boxes = all(".options input", picker);
  const typed = namesIn(controlOf(picker).value);
  const exact = new Set(boxes.map((box) => box.value));
  const loose = new Set(typed.filter((name) => !exact.has(name)).map(spelling));
  for (const box of boxes) box.checked = typed.includes(box.value) || loose.has(spelling(box.value));
}

function filterOptions(picker) {
  const words = picker.querySelector("[type=search]").value.split(/\s+/).map(spelling);
  for (const option of all(".options label", picker)) {
    const text = all("b, small", option).map((part) => spelling(part.textContent)).join(" ");
    option.hidden = !words.every((word) => text.includes(word));
  }
}

function setText(control, text) {
  control.value = text;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

// pick writes the ticked names into the field, and keeps any other that was typed there.
function pick(picker) {
  const boxes = all(".options input", picker);
  const listed = new Set(boxes.map((box) => spelling(box.value)));
  const others = namesIn(controlOf(picker).value).filter((name) => !listed.has(spelling(name)));
  const ticked = boxes.filter((box) => box.checked).map((box) => box.value);
  setText(controlOf(picker), [...others, ...ticked].map(quoted).join(", "));
}

// A list is fetched each time that it opens, since it depends on the server and the equipment that are chosen.
addEventListener("toggle", (event) => {
  if (event.target.matches?.(".picker[open]")) htmx.trigger(event.target, "opened");
}, true);

addEventListener("htmx:afterSwap", (event) => {
  const picker = event.detail.target.closest(".picker");
  if (picker) {
    showPicked(picker);
    filterOptions(picker);
  } else if (event.detail.target.matches(".reply")) {
    placeFaults(event.detail.target);
  }
});

// placeFaults moves each fault from under the buttons to its field.
function placeFaults(reply) {
  const form = reply.closest("form");
  if (!form) return;
  all("[data-field]", form).forEach(clearFaults);
  for (const fault of all("[data-fault-of]", reply)) {
    const field = all("[data-field]", form).find((field) => field.dataset.field === fault.dataset.faultOf);
    if (!field) continue;
    field.querySelector(".faults").append(fault);
    field.querySelector("[name]").setAttribute("aria-invalid", "true");
    field.querySelector(".settings")?.setAttribute("open", "");
  }
  const first = form.querySelector("[aria-invalid]");
  first?.focus({ preventScroll: true });
  first?.scrollIntoView({ block: "center" });
}

function clearFaults(field) {
  field.querySelector(".faults").replaceChildren();
  field.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
}

addEventListener("input", (event) => {
  const control = event.target;
  const picker = control.closest(".picker");
  if (picker && control.type === "search") return filterOptions(picker);
  if (picker && control.type === "checkbox") return pick(picker);
  if (picker) return;
  const field = control.closest("[data-field]");
  if (field && control.hasAttribute("aria-invalid")) clearFaults(field);
  if (!control.form?.querySelector("[aria-invalid]")) control.form?.querySelector("[data-summary]")?.remove();
  if (field?.querySelector(".picker")) showPicked(field.querySelector(".picker"));
  // A query is about the answer as it was sent.
  control.form?.querySelector("[data-doubt]")?.remove();
  if (control.form?.matches("[data-kept]")) keep(control.form);
});

addEventListener("click", (event) => {
  const picker = event.target.closest(".picker");
  const button = event.target.closest("button");
  if (event.defaultPrevented) return;
  if (picker && event.target.type === "radio") {
    setText(controlOf(picker), event.target.value);
    picker.open = false;
    controlOf(picker).focus();
  } else if (picker && button?.dataset.tick) {
    for (const box of all(".options label:not([hidden]) input", picker)) box.checked = button.dataset.tick === "all";
    pick(picker);
  } else if (button?.dataset.answer) {
    button.form.elements.answer.value = button.dataset.answer;
    button.form.requestSubmit();
  } else if (button?.matches("[data-minus]")) {
    // A phone's number pad may have no minus sign.
    const control = button.form.elements.answer;
    setText(control, control.value.startsWith("-") ? control.value.slice(1) : "-" + control.value);
    control.focus();
  }
});

// Enter in a list's search box, or on one of its entries, must not start the run.
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(".picker input")) event.preventDefault();
});

const keptControls = (form) => all("[name]:not(button, [type=file])", form);

// keep stores the fields with this entry of the history, for Back. The browser itself keeps the files, where it can.
function keep(form) {
  const fields = keptControls(form).map((control) => [control.name, control.type === "checkbox" ? control.checked : control.value]);
  history.replaceState({ ...history.state, form: { address: form.getAttribute("hx-post"), fields } }, "");
}

addEventListener("pageshow", () => {
  const kept = history.state?.form;
  const form = all("[data-kept]").find((form) => form.getAttribute("hx-post") === kept?.address);
  if (!form) return;
  const fields = new Map(kept.fields);
  for (const control of keptControls(form).filter((control) => fields.has(control.name))) {
    control[control.type === "checkbox" ? "checked" : "value"] = fields.get(control.name);
  }
});
