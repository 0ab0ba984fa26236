// Keeps an unfinished tournament's page up to date, by asking the server for it again.
"use strict";

const PAUSE_MS = 2000;
let shown = "";

async function refresh() {
  if (!document.hidden) {
    try {
      const response = await fetch(location.href);
      const text = await response.text();
      if (response.ok && text !== shown) {
        shown = text;
        swap(new DOMParser().parseFromString(text, "text/html").querySelector("main"));
      }
    } catch {
      // The server may be restarting, so the next try may work.
    }
  }
  if (document.querySelector("[data-live]")) setTimeout(refresh, PAUSE_MS);
}

// Only the parts that changed are replaced, so that the others keep their focus and scrolling.
function swap(fresh) {
  const main = document.querySelector("main");
  const parts = [...fresh.children];
  if (parts.length !== main.children.length) return main.replaceChildren(...parts);
  parts.forEach((part, index) => {
    if (!part.isEqualNode(main.children[index])) main.children[index].replaceWith(part);
  });
}

setTimeout(refresh, PAUSE_MS);
