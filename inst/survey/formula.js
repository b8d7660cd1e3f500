// Shows a formula on any device.

// Without a maths font, as on Android, brackets and roots keep the height of one line.
function bracketsStretch() {
  const probe = document.createElement("div");
  probe.innerHTML = '<math><mo>(</mo><mspace height="5em"/><mo stretchy="false">(</mo></math>';
  document.body.append(probe);
  const [tall, plain] = [...probe.querySelectorAll("mo")].map((mo) => mo.getBoundingClientRect());
  probe.remove();
  return tall.height > 2 * plain.height;
}

const drawsOwnSigns = !bracketsStretch();
document.body.classList.toggle("drawn-signs", drawsOwnSigns);

// The browser's own root sign cannot be hidden, so the root becomes a row that the style draws on.
function replaceRoots(box) {
  for (const root of box.querySelectorAll("msqrt")) {
    const row = document.createElementNS(root.namespaceURI, "mrow");
    row.setAttribute("class", "root");
    row.setAttribute("aria-roledescription", "square root");
    row.append(...root.childNodes);
    root.replaceWith(row);
  }
}

function fitFormula() {
  const box = find(".formula");
  if (!box) return;
  if (drawsOwnSigns) replaceRoots(box);
  box.style.fontSize = "";
  const overflows = () => box.scrollWidth > box.clientWidth;
  for (let size = 1.5; size > 0.75 && overflows(); size -= 0.1) box.style.fontSize = `${size}rem`;
  // Phones hide scroll bars, so a formula that is cut off could pass for a whole one.
  find(".too-wide").hidden = !overflows();
  pinFormula(box.parentElement);
}

// The formula and its warning stay in view above the graphs, if a whole graph fits under them.
function pinFormula(header) {
  const graph = find("#question .graph label");
  const room = header.offsetHeight + 8;
  const isPinned = Boolean(graph) && room + graph.offsetHeight <= innerHeight;
  header.classList.toggle("pinned", isPinned);
  document.documentElement.style.scrollPaddingTop = isPinned ? `${room}px` : "";
}

// The browser scrolls only as far as the radio button, which is under its graph.
function revealGraph({ target }) {
  target.closest(".graph label")?.scrollIntoView({ block: "nearest" });
}
