// Keeps the page's live regions up to date. Only the parts that have changed are replaced, what is
// being typed is kept, and a button that has just come under the pointer takes no click.
"use strict";

// How long a pointer on a button holds updates off after it has moved, and how long a decision
// that has just appeared or moved ignores clicks.
const AIMING = 1500;
const SETTLING = 1000;
// How long the page says that it ignored a click.
const NOTICE = 6000;

let pointer = null;
let movedAt = -AIMING;
let settledAt = 0;
// unseen is a button that an update put under a pointer at rest.
let unseen = null;

// served holds each part's HTML as the server sent it, before anyone opened it or typed in it.
const served = new WeakMap();
// toggled says, by ID, which details a person has opened or closed.
const toggled = new Map();

const sourceOf = (node) => node.outerHTML ?? node.textContent;

// The parts are the children of a region, and those of an element in it that has an id and data-parts.
function remember(container) {
  for (const part of container.childNodes) {
    served.set(part, sourceOf(part));
    if (part.matches?.("[data-parts]")) remember(part);
  }
}

all("[data-version]").forEach(remember);

// compare works out how to make container like fresh, and adds that to plan. It changes nothing.
function compare(container, fresh, plan = { lists: [], added: [], removed: [] }) {
  const spare = [...container.childNodes];
  const take = (isWanted) => {
    const index = spare.findIndex(isWanted);
    return index < 0 ? null : spare.splice(index, 1)[0];
  };
  const parts = [...fresh.childNodes].map((part) => {
    const source = sourceOf(part);
    const same = take((old) => served.get(old) === source);
    if (same) return same;
    const outer = part.matches?.("[data-parts]") && take((old) => old.id === part.id);
    if (outer) {
      compare(outer, part, plan);
      return outer;
    }
    plan.added.push(part);
    return part;
  });
  plan.removed.push(...spare);
  plan.lists.push({ container, parts, source: sourceOf(fresh) });
  return plan;
}

// within finds the elements that match in a list of parts, the parts themselves included.
function within(parts, selector) {
  return parts.filter((part) => part.matches).flatMap((part) => [part, ...all(selector, part)].filter((e) => e.matches(selector)));
}

function apply({ lists, added, removed }) {
  for (const part of added) {
    served.set(part, sourceOf(part));
    if (part.matches?.("[data-parts]")) remember(part);
  }
  const focused = document.activeElement;
  const lost = carryOver(removed, added);
  for (const part of removed) part.remove();
  for (const { container, parts, source } of lists) {
    served.set(container, source);
    // A part that is in its place is left alone, since moving it would take its focus.
    parts.forEach((part, i) => {
      if (container.childNodes[i] !== part) container.insertBefore(part, container.childNodes[i] ?? null);
    });
  }
  for (const part of added) if (part.matches) htmx.process(part);
  if (focused !== document.activeElement) refocus(focused, added);
  lost.forEach(keepText);
}

function isChanged(control) {
  if (control.options) return control.selectedIndex !== Math.max([...control.options].findIndex((option) => option.defaultSelected), 0);
  if (control.type === "checkbox" || control.type === "radio") return control.checked !== control.defaultChecked;
  return control.value !== control.defaultValue;
}

// isSameField is false for the answers to two questions. A reason for rejecting suits any list of the run's writes.
function isSameField(old, fresh) {
  const shown = (control) => control.form?.elements.shown?.value;
  return (
    old.name === fresh.name &&
    old.type === fresh.type &&
    old.form?.getAttribute("hx-post") === fresh.form?.getAttribute("hx-post") &&
    (old.name === "reason" || shown(old) === shown(fresh)) &&
    (!["checkbox", "radio"].includes(old.type) || old.value === fresh.value)
  );
}

// carryOver moves what a person did in the old parts to the new. It returns the texts that have no field there.
function carryOver(removed, added) {
  for (const details of within(added, "details[id]")) details.open = toggled.get(details.id) ?? details.open;
  const formOf = (reply) => reply.closest("[data-decision]")?.querySelector("[hx-post]")?.getAttribute("hx-post");
  for (const reply of within(removed, "[data-decision] .reply:not(:empty)")) {
    within(added, ".reply").find((fresh) => formOf(reply) && formOf(fresh) === formOf(reply))?.append(...reply.childNodes);
  }
  const controls = "input:not([type=hidden]), select, textarea:not(#plan-text)";
  const lost = [];
  for (const old of within(removed, controls).filter(isChanged)) {
    const fresh = within(added, controls).find((control) => isSameField(old, control));
    if (fresh) fresh.replaceWith(old);
    else if (old.selectionStart != null && old.value.trim()) lost.push(old.value);
  }
  return lost;
}

// refocus gives the focus to what has taken an element's place, unless a key would then decide something.
function refocus(old, added) {
  const likeness = (e) => [e.tagName, e.name, e.getAttribute("href"), e.getAttribute("hx-post"), e.closest("details")?.id].join();
  const successor = old.isConnected ? old : within(added, "a, button, summary, input, select, textarea").find((e) => likeness(e) === likeness(old));
  if (!successor?.closest("[data-decision]") || old.isConnected) successor?.focus({ preventScroll: true });
}

function keepText(text) {
  const note = $("#unsent-text").content.firstElementChild.cloneNode(true);
  note.querySelector("q").textContent = text;
  $(".toasts").append(note);
}

const buttonUnderPointer = () => pointer && document.elementFromPoint(pointer.x, pointer.y)?.closest("main button");

// places says where each button that decides something is in the window.
function places() {
  return new Map(all("[data-decision] button").map((button) => [button, JSON.stringify(button.getBoundingClientRect())]));
}

// isSuperseded reports whether a region shows something that has been replaced, as a plan in the chat can be.
function isSuperseded(region, fresh) {
  const about = (root) => root.querySelector("[data-about]")?.dataset.about;
  return about(region) !== about(fresh);
}

// update makes a region like fresh, unless that has to wait for a later poll.
function update(region, fresh) {
  const plan = compare(region, fresh);
  const aimedAt = buttonUnderPointer();
  const isAiming = aimedAt && performance.now() - movedAt < AIMING;
  const isBelow = aimedAt && region.closest("main") && region.compareDocumentPosition(aimedAt) & Node.DOCUMENT_POSITION_FOLLOWING;
  const awaitsReply = within(plan.removed, ".htmx-request:not(#plan-text)").length > 0;
  // A warning of something left held does not wait.
  const isUrgent = region.id === "abandoned" || isSuperseded(region, fresh);
  if (!isUrgent && (awaitsReply || (isAiming && isBelow))) return;
  if (keepsEdit(within(plan.removed, "#plan-text")[0], within(plan.added, "#plan-text")[0])) return;

  const before = places();
  apply(plan);
  region.dataset.version = fresh.dataset.version;
  htmx.trigger(region, "htmx:load");
  if ([...places()].some(([button, place]) => before.get(button) !== place)) settledAt = performance.now() + SETTLING;
  const nowAt = buttonUnderPointer();
  if (nowAt && aimedAt && nowAt !== aimedAt && nowAt.outerHTML !== aimedAt.outerHTML) unseen = nowAt;
  if (nowAt?.closest("[data-decision]") && nowAt !== aimedAt) unseen = nowAt;
}

addEventListener("htmx:configRequest", (event) => {
  if (!isPoll(event)) return;
  if (document.hidden) return event.preventDefault();
  event.detail.parameters.have = all("[data-version]").map((region) => region.dataset.version);
});

addEventListener("htmx:oobBeforeSwap", (event) => {
  const region = event.detail.target;
  if (!region.dataset.version) return;
  event.detail.shouldSwap = false;
  update(region, event.detail.fragment.firstElementChild);
});

// A page that Back brings up, or that was in a hidden tab, is out of date.
addEventListener("pageshow", (event) => event.persisted && htmx.trigger("#poll", "now"));
document.addEventListener("visibilitychange", () => htmx.trigger("#poll", "now"));

addEventListener("pointermove", (event) => {
  const hasMoved = event.clientX !== pointer?.x || event.clientY !== pointer?.y;
  if (event.pointerType === "touch" || !hasMoved) return;
  pointer = { x: event.clientX, y: event.clientY };
  movedAt = performance.now();
  if (!unseen?.contains(event.target)) unseen = null;
});

addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const details = event.target.closest("summary")?.parentElement;
  if (details?.id) toggled.set(details.id, !details.open);
  if (button?.matches("[data-dismiss]")) button.parentElement.remove();
  if (!button || !event.isTrusted) return;
  const isEarly = Boolean(button.closest("[data-decision]")) && performance.now() < settledAt;
  // A click that a key makes has no detail.
  const isBlind = button === unseen && event.detail > 0;
  $("#ignored").hidden = !isEarly && !isBlind;
  if (!isEarly && !isBlind) return;
  setTimeout(() => ($("#ignored").hidden = true), NOTICE);
  event.preventDefault();
  event.stopPropagation();
  if (isBlind) settledAt = performance.now() + SETTLING;
  unseen = null;
}, true);
