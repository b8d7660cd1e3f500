// The questions that the page holds, and each respondent's draw from them.

const { survey, version } = document.body.dataset;
const perPart = Number(document.body.dataset.perPart);
const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];

const bank = new Map(findAll("template").map((template) => [keyOf(template), template]));
const topics = [...new Set(findAll("#expertise input").map((input) => input.name))];

// Step 0 is the welcome, then come the questions, and then the finish.
const lastStep = 2 * perPart + 1;

// A code is unique to its question, and does not depend on the order of the page.
function keyOf(template) {
  return template.content.querySelector("input").dataset.code;
}

function shuffled(items) {
  const ranked = items.map((item) => [Math.random(), item]);
  return ranked.sort((a, b) => a[0] - b[0]).map(([, item]) => item);
}

// Nobody sees a formula twice, unless the survey is too small to avoid it.
function drawQuestions() {
  const all = shuffled([...bank.values()]);
  const first = all.filter((item) => item.dataset.kind !== "property").slice(0, perPart);
  const seen = (item) => first.some((other) => other.dataset.formula === item.dataset.formula);
  const second = all.filter((item) => item.dataset.kind === "property");
  second.sort((a, b) => seen(a) - seen(b));
  return [...first, ...second.slice(0, perPart)].map(keyOf);
}
