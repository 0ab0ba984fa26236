// Shows one of a replay's frames at a time. The server drew them all, so no rule is known here.
"use strict";

const STEP_MS = 1400;
const frames = [...document.querySelectorAll(".frame")];
const stage = document.querySelector(".stage");
const astray = document.querySelector("[data-astray]");
const list = document.querySelector(".moves ol");
const entries = [...list.querySelectorAll("a")];
const slider = document.querySelector(".controls input");
const playButton = document.querySelector("[data-action=play]");
const last = frames.length - 1;
let current = 0;
let timer = null;
let addressTimer = null;

function show(index) {
  frames[current].classList.remove("now");
  entries[current].removeAttribute("aria-current");
  current = Math.max(0, Math.min(last, index));
  const frame = frames[current];
  const entry = entries[current];
  frame.classList.add("now");
  entry.setAttribute("aria-current", "step");
  // An entry that is in sight stays put, so that the list never moves under the pointer.
  const top = entry.offsetTop - list.scrollTop;
  if (top < -entry.offsetHeight / 2 || top + entry.offsetHeight / 2 > list.clientHeight) {
    list.scrollTop = entry.offsetTop - (list.clientHeight - entry.offsetHeight) / 2;
  }
  slider.value = current;
  slider.setAttribute("aria-valuetext", frame.querySelector(".caption small").textContent);
  document.querySelector("[data-announce]").textContent = frame.querySelector(".caption").innerText;
  for (const view of document.querySelectorAll(".views a")) view.hash = frame.dataset.anchor;
  if (current === last) setPlaying(false);
}

function go(index) {
  astray.hidden = true;
  show(index);
  // Browsers refuse a burst of changes to the address, such as scrubbing would make.
  clearTimeout(addressTimer);
  const address = `#${frames[current].dataset.anchor}`;
  addressTimer = setTimeout(() => history.replaceState(null, "", address), 120);
}

function step(index) {
  setPlaying(false);
  go(index);
  stage.scrollIntoView({ block: "nearest" });
}

function setPlaying(playing) {
  clearInterval(timer);
  timer = playing ? setInterval(() => go(current + 1), STEP_MS) : null;
  playButton.setAttribute("aria-pressed", playing);
}

function togglePlay() {
  const playing = timer === null;
  setPlaying(playing);
  if (playing) go(current === last ? 0 : current + 1);
}

function goToRound(change) {
  const wanted = Math.max(1, Number(frames[current].dataset.round) + change);
  const index = frames.findIndex((frame) => Number(frame.dataset.round) === wanted);
  step(index < 0 ? last : index);
}

function goToMistake() {
  const flagged = [...frames.keys()].filter((index) => frames[index].querySelector(".mistake"));
  step(flagged.find((index) => index > current) ?? flagged[0] ?? current);
}

function followAddress() {
  clearTimeout(addressTimer);
  setPlaying(false);
  const index = frames.findIndex((frame) => `#${frame.dataset.anchor}` === location.hash);
  astray.hidden = index >= 0 || !/^#(move|end)-/.test(location.hash);
  show(index < 0 ? current : index);
  if (index >= 0) stage.scrollIntoView({ block: "nearest" });
}

const actions = {
  first: () => step(0),
  back: () => step(current - 1),
  play: togglePlay,
  next: () => step(current + 1),
  last: () => step(last),
  mistake: goToMistake,
};
const keys = {
  Home: actions.first,
  ArrowLeft: actions.back,
  " ": actions.play,
  ArrowRight: actions.next,
  End: actions.last,
  m: actions.mistake,
  M: actions.mistake,
  "[": () => goToRound(-1),
  "]": () => goToRound(1),
};

for (const button of document.querySelectorAll("[data-action]")) {
  button.addEventListener("click", (event) => {
    actions[button.dataset.action]();
    // After a click with the mouse, Space should play, and not press this button again.
    if (event.detail) button.blur();
  });
}
entries.forEach((entry, index) =>
  entry.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (event.detail < 2) step(index);
  }),
);
slider.addEventListener("input", () => step(Number(slider.value)));
document.addEventListener("keydown", (event) => {
  // Some keyboards need Alt or AltGr for a bracket.
  const modified = event.metaKey || ((event.altKey || event.ctrlKey) && !"[]".includes(event.key));
  const pressesButton = event.key === " " && event.target.closest("button");
  if (modified || pressesButton || !Object.hasOwn(keys, event.key)) return;
  event.preventDefault();
  keys[event.key]();
});
// A link to the move that the address names already would otherwise do nothing.
for (const link of document.querySelectorAll(".heading a[href^='#'], .forfeit a")) {
  link.addEventListener("click", () => link.hash === location.hash && followAddress());
}
window.addEventListener("hashchange", followAddress);
followAddress();
