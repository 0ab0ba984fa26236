// Keeps a page up to date by asking the server for it again, and says so only while that works.
"use strict";

const PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 10000;
const PATIENCE_MS = 15000;
const REST = 20; // times as long as the last answer took, so that watchers yield to a busy server
const state = document.querySelector(".live");
let shown = "";
let asOf = new Date();

function tell(words, lost = false) {
  state.classList.toggle("lost", lost);
  if (state.textContent !== words) state.textContent = words;
}

async function refresh() {
  const started = performance.now();
  try {
    if (!document.hidden) await update();
    if (!document.querySelector("main[data-live]")) return tell("");
  } catch {
    const time = asOf.toLocaleTimeString([], { timeStyle: "short" });
    tell(`The server is not answering. This page is as it was at ${time}. Trying again…`, true);
  }
  const rest = REST * (performance.now() - started);
  setTimeout(refresh, Math.min(LONGEST_PAUSE_MS, Math.max(PAUSE_MS, rest)));
}

async function update() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.status >= 500) throw new Error(response.statusText);
  const text = await response.text();
  if (text !== shown) {
    const fresh = new DOMParser().parseFromString(text, "text/html").querySelector("main");
    const [main, freshFolds] = [document.querySelector("main"), foldsIn(fresh)];
    for (const [key, fold] of foldsIn(main)) freshFolds.get(key)?.toggleAttribute("open", fold.open);
    mend(main, fresh);
  }
  [shown, asOf] = [text, new Date()];
  tell("This page keeps itself up to date.");
}

// Each fold stays open or shut as the visitor left it, whatever comes or goes around it.
function foldsIn(main) {
  const folds = new Map();
  for (const fold of main.querySelectorAll("details")) {
    let key = `${fold.parentElement.className}/${fold.className}`;
    while (folds.has(key)) key += "+";
    folds.set(key, fold);
  }
  return folds;
}

// Only what changed is replaced, so that the rest keeps its focus and its scrolling.
function mend(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  const [parts, freshParts] = [[...node.childNodes], [...fresh.childNodes]];
  if (!node.cloneNode().isEqualNode(fresh.cloneNode())) node.replaceWith(fresh);
  else if (parts.length !== freshParts.length) node.replaceChildren(...freshParts);
  else parts.forEach((part, index) => mend(part, freshParts[index]));
}

tell("This page keeps itself up to date.");
setTimeout(refresh, PAUSE_MS);
