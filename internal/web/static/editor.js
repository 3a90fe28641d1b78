// The plan's editor. An edit that is not saved is neither lost nor passed over without a word.
"use strict";

// leaving is set once the edit has been saved, or a person has given it up.
let leaving = false;

// unsavedEditor is the editor, if its text differs from the stored plan.
function unsavedEditor() {
  const editor = $("#plan-text");
  return editor && editor.value !== editor.defaultValue && !leaving ? editor : null;
}

function showUnsaved() {
  for (const note of all("[data-unsaved]")) note.hidden = !unsavedEditor();
  if (!unsavedEditor()) $("#edit-outdated").hidden = $("#edit-first").hidden = true;
}

// keepsEdit reports whether an editor has to stay, because the plan has changed under an edit.
// An edit of the same text moves to the fresh editor.
function keepsEdit(editor, fresh) {
  if (!editor || editor !== unsavedEditor() || editor.value === fresh?.value) return false;
  if (editor.defaultValue === fresh?.defaultValue) {
    fresh.value = editor.value;
    fresh.setSelectionRange(editor.selectionStart, editor.selectionEnd);
    return false;
  }
  $("#edit-outdated").hidden = false;
  return true;
}

// Run and Resume take the edit along, and the server saves it first. An approval is of the old text's writes, so it has to wait.
addEventListener("htmx:configRequest", (event) => {
  const editor = unsavedEditor();
  const [, run, action] = event.detail.path.match(/^\/runs\/(\w+)\/(start|resume|approve)\b/) ?? [];
  if (!editor || !action) return;
  if (action === "approve" || editor.form.dataset.run !== run) {
    event.preventDefault();
    $("#edit-first").hidden = false;
    return;
  }
  event.detail.parameters.plan = editor.value;
  event.detail.parameters["plan-shown"] = editor.form.elements.shown.value;
  event.detail.parameters["plan-from"] = editor.form.elements.from?.value ?? "";
});

// Most actions end by loading a page. If that is this one, its live regions will do, and the edit stays.
addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr, elt, requestConfig } = event.detail;
  const next = xhr.getResponseHeader("HX-Redirect");
  if (!next || !unsavedEditor()) return;
  leaving = requestConfig.formData.get("plan") === $("#plan-text").value;
  if (leaving || new URL(next, location).href !== location.href) return;
  event.preventDefault();
  if (elt instanceof HTMLFormElement && !elt.contains($("#plan-text"))) elt.reset();
  htmx.trigger("#poll", "now");
});

addEventListener("beforeunload", (event) => {
  if (unsavedEditor()) event.preventDefault();
});

addEventListener("pageshow", () => (leaving = false));

addEventListener("click", (event) => {
  const editor = unsavedEditor();
  if (event.target.closest("[data-line]")) {
    goToLine(Number(event.target.closest("[data-line]").dataset.line));
  } else if (editor && event.target.closest("[data-discard]")) {
    editor.value = editor.defaultValue;
    editor.dispatchEvent(new Event("input", { bubbles: true }));
    htmx.trigger("#poll", "now");
  } else if (editor && event.target.closest("a[href]:not([href^='#'], [target])") && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    // Some phones do not ask before they unload a page.
    leaving = confirm("Your edit of the plan is not saved. Leave, and lose it?");
    if (!leaving) event.preventDefault();
  }
});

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

for (const type of ["htmx:load", "input"]) {
  addEventListener(type, numberLines);
  addEventListener(type, showUnsaved);
}

// A fault that Run found was in the text as it stood then.
addEventListener("input", (event) => {
  if (event.target.id === "plan-text") $("form[hx-post$='/start'] .reply")?.replaceChildren();
});

addEventListener("scroll", (event) => {
  if (event.target.id === "plan-text") $("#line-numbers").scrollTop = event.target.scrollTop;
}, true);
