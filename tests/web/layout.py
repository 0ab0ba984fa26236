"""Scripts that judge a page's layout in any browser. Each returns a list of what is wrong."""

STEP_THROUGH = """() => {
  const wrong = [];
  const inSight = (element) => {
    const box = element.getBoundingClientRect();
    const [x, y] = [box.left + Math.min(6, box.width / 2), box.top + Math.min(6, box.height / 2)];
    const within = box.top >= -1 && box.bottom <= innerHeight + 1 && box.right <= innerWidth;
    const above = document.elementFromPoint(x, y);
    return within && (element.contains(above) || above.closest(".place")?.contains(element));
  };
  if (!inSight(document.querySelector(".views [aria-current]"))) wrong.push("the chosen view");
  for (const frame of document.querySelectorAll(".frame")) {
    const parts = [...frame.querySelectorAll(".place, .place .card, .caption p")];
    for (const part of [...parts, document.querySelector(".controls")]) {
      const what = part.className || part.innerText;
      if (!inSight(part)) wrong.push(`${frame.dataset.anchor}: ${what}`);
    }
    document.querySelector("[data-action=next]").click();
  }
  return wrong;
}"""
"""Every seat and card, the caption and the controls are in sight and uncovered, at each step."""

OVERLAPS = """() => {
  const texts = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const [node, range] = [walker.currentNode, new Range()];
    const parent = node.parentElement;
    const apart = ".unseen, .skip, .card, .name, .views, .moves, .heat, select";
    if (!node.data.trim() || parent.closest(apart) || !parent.checkVisibility()) continue;
    range.selectNode(node);
    for (const box of range.getClientRects()) texts.push([node, box]);
  }
  const wrong = document.documentElement.scrollWidth > innerWidth ? ["wider than the screen"] : [];
  for (const [index, [node, a]] of texts.entries()) {
    for (const [other, b] of texts.slice(0, index)) {
      const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
      if (across > 1 && down > 0.4 * Math.min(a.height, b.height)) {
        wrong.push(`${node.data.trim()} on ${other.data.trim()}`);
      }
    }
  }
  return wrong;
}"""
"""No text is written over another, and the page does not scroll sideways."""
