// Sends a person's moves, and shows what came of them a turn at a time. It knows no rule.
"use strict";

const LEAST_MS = 900;
const LETTER_MS = 16;
const PATIENCE_MS = 60000;
const find = (selector) => document.querySelector(selector);
let busy = false;
let hurry = () => {};

function warn(words) {
  find(".live").classList.toggle("lost", Boolean(words));
  find(".live").textContent = words;
}

function open(id) {
  for (const each of document.querySelectorAll(".question")) each.hidden = each.id !== id;
  document.getElementById(id).focus({ preventScroll: true });
}

async function send(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(form.action, { method: "POST", body, signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // The game is gone, or this page's proof is out of date. A fresh load mends or explains that.
  if ([403, 404].includes(response.status)) return location.reload();
  if (!response.ok) return warn(page.querySelector(".empty p").textContent);
  warn("");
  await show(page);
}

async function show(page) {
  const take = (selector) => find(selector).replaceWith(page.querySelector(selector));
  take(".board");
  const scenes = [...document.querySelectorAll(".scene")];
  for (const scene of scenes) {
    for (const each of scenes) each.hidden = each !== scene;
    const told = [...scene.querySelectorAll(".news p:last-child, .ending p")];
    const words = told.map((each) => each.textContent).join(" ");
    find("[data-announce]").textContent = words;
    if (scene === scenes.at(-1)) break;
    await new Promise((resolve) => {
      hurry = resolve;
      setTimeout(resolve, LEAST_MS + LETTER_MS * words.length);
    });
  }
  // These would give away how the turns end, so they come last.
  take(".guide");
  take(".story");
  (find(".question") ?? find(".ending .button")).focus({ preventScroll: true });
  find(".decision:has(.question, .ending)").scrollIntoView({ block: "nearest" });
}

async function submit(event) {
  if (event.submitter.name !== "move") return;
  event.preventDefault();
  if (busy) return;
  busy = true;
  event.target.setAttribute("aria-busy", "true");
  try {
    await send(event.target, event.submitter);
  } catch {
    warn("The server is not answering. Try your move again.");
  }
  event.target.removeAttribute("aria-busy");
  busy = false;
}

function click(event) {
  if (busy) return hurry();
  // The second half of a double click would land on whatever has taken the button's place.
  if (event.detail > 1 && event.target.closest(".question")) return event.preventDefault();
  const id = event.target.closest("[data-opens]")?.dataset.opens;
  if (id) open(id);
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.key === "Tab") return;
  if (busy) {
    if ([" ", "Enter"].includes(event.key)) event.preventDefault();
    return hurry();
  }
  const buttons = [...document.querySelectorAll(".question:not([hidden]) button:enabled")];
  const named = buttons.find((each) => each.dataset.key === event.key);
  const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (named && !event.repeat) named.click();
  if (way && buttons.length) {
    const answers = buttons.filter((each) => each.matches(".answer"));
    const now = answers.indexOf(document.activeElement);
    answers.at(now < 0 ? Math.min(way, 0) : (now + way) % answers.length).focus();
  }
}

if (find(".board")) {
  document.addEventListener("submit", submit);
  document.addEventListener("click", click);
  document.addEventListener("keydown", press);
  find(".question")?.focus({ preventScroll: true });
}
