// Counts down to the closing time by the server's clock, since a projector's may be wrong.
"use strict";

const lead = Number(document.currentScript.dataset.now) - Date.now() / 1000;

function tick() {
  const clock = document.querySelector("[data-until]");
  if (!clock) return;
  const left = Math.max(0, Math.ceil(Number(clock.dataset.until) - lead - Date.now() / 1000));
  const days = Math.floor(left / 86400);
  const time = new Date(left * 1000).toISOString().slice(11, 19).replace(/^00:/, days ? "00:" : "");
  const words = days ? `${days} day${days > 1 ? "s" : ""} ${time}` : time;
  if (clock.textContent !== words) clock.textContent = words;
}

// A live update empties the clock, so it is filled again before the page is drawn.
new MutationObserver(tick).observe(document.body, { childList: true, subtree: true });
setInterval(tick, 250);
tick();
