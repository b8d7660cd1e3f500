"use strict";

const { survey, version } = document.body.dataset;
const perPart = Number(document.body.dataset.perPart);
const storageKey = `legible-survey-${survey}`;
const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];

const bank = new Map(findAll("template").map((template) => [keyOf(template), template]));
const topics = [...new Set(findAll("#expertise input").map((input) => input.name))];
const [welcome, quiz, finish] = ["#welcome", "#quiz", "#finish"].map(find);
const lastStep = 2 * perPart + 1;

// Step 0 is the welcome, then come the questions, and then the finish.
let state = restoredState() ?? freshState();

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

function freshState() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  const digits = [...bytes].map((byte) => byte.toString(16).padStart(2, "0"));
  return {
    respondent: `r${digits.join("")}`,
    questions: drawQuestions(),
    replies: Array.from({ length: lastStep }, () => ({})),
    step: 0,
    saved: false,
  };
}

function isUsable(stored) {
  return (
    typeof stored?.respondent === "string" &&
    stored.questions.length === lastStep - 1 &&
    stored.questions.every((key) => bank.has(key)) &&
    stored.replies.length === lastStep &&
    Number.isInteger(stored.step) && stored.step >= 0 && stored.step <= lastStep
  );
}

// Some browsers deny storage to a local file. The tab's history still survives a reload.
function restoredState() {
  for (const read of [() => JSON.parse(localStorage.getItem(storageKey)), () => history.state]) {
    try {
      const stored = read();
      if (isUsable(stored)) return stored;
    } catch {
      // Denied or damaged: try the next place.
    }
  }
  return null;
}

function keepState() {
  try {
    localStorage.setItem(storageKey, JSON.stringify(state));
  } catch {
    history.replaceState(state, "");
  }
}

// A leading apostrophe stops a spreadsheet from running a name as a formula.
function csvField(value) {
  const text = String(value ?? "").replace(/^[=+\-@']/, "'$&");
  return /[",;\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function answerRow(key, index) {
  const { dataset, content } = bank.get(key);
  const person = state.replies[0];
  const { answer, confidence } = state.replies[index + 1];
  return {
    version,
    survey,
    respondent: state.respondent,
    name: person.name?.trim(),
    ...Object.fromEntries(topics.map((topic) => [topic, person[topic]])),
    question: index + 1,
    id: dataset.id,
    kind: dataset.kind,
    formula: `y = ${dataset.formula}`,
    answer,
    confidence,
    code: content.querySelector(`input[value="${answer}"]`).dataset.code,
  };
}

function answerFile() {
  const rows = state.questions.map(answerRow);
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
  return lines.map((fields) => `${fields.map(csvField).join(",")}\r\n`).join("");
}

function saveAnswers() {
  const link = document.createElement("a");
  // The byte order mark tells a spreadsheet that the text is UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", answerFile()], { type: "text/csv" }));
  link.download = `answers-${state.respondent}.csv`;
  link.click();
  markSaved();
  find("#status").textContent = `Look for ${link.download} among your downloads.`;
}

// Once a copy may have left the page, the answers are final: two copies must agree.
function markSaved() {
  state.saved = true;
  keepState();
  showFinish();
}

function fitFormula() {
  const box = find(".formula");
  if (!box) return;
  box.style.fontSize = "";
  const overflows = () => box.scrollWidth > box.clientWidth;
  for (let size = 1.5; size > 0.75 && overflows(); size -= 0.1) box.style.fontSize = `${size}rem`;
  // Phones hide scroll bars, so a formula that is cut off could pass for a whole one.
  find("#too-wide").hidden = !overflows();
}

function showQuestion() {
  const template = bank.get(state.questions[state.step - 1]);
  quiz.querySelector("h2").textContent = `Question ${state.step} of ${lastStep - 1}`;
  find("#question").replaceChildren(template.content.cloneNode(true));
  find("#glossary").hidden = template.dataset.kind !== "property";
  fitFormula();
}

function showFinish() {
  find("textarea").value = answerFile();
  finish.querySelector(".back").hidden = state.saved;
  find("#restart").hidden = !state.saved;
}

function fillIn(form) {
  form.reset();
  for (const [name, value] of Object.entries(state.replies[state.step])) {
    form.elements[name].value = value;
  }
}

function goTo(step) {
  state.step = step;
  keepState();
  const screen = step === 0 ? welcome : step === lastStep ? finish : quiz;
  for (const other of [welcome, quiz, finish]) other.hidden = other !== screen;
  Object.assign(find("progress"), { max: lastStep, value: step });
  if (screen === quiz) showQuestion();
  if (screen === finish) showFinish();
  else fillIn(screen);
  screen.querySelector("h2").focus();
  scrollTo(0, 0);
}

function record(form) {
  state.replies[state.step] = Object.fromEntries(new FormData(form));
  keepState();
}

for (const form of [welcome, quiz]) {
  form.addEventListener("input", () => record(form));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    record(form);
    goTo(state.step + 1);
  });
}
for (const button of findAll(".back")) button.addEventListener("click", () => goTo(state.step - 1));
find("#save").addEventListener("click", saveAnswers);
find("textarea").addEventListener("copy", markSaved);
find("#restart").addEventListener("click", () => {
  if (!confirm("This clears the answers from this page. Have you got the file?")) return;
  state = freshState();
  find("#status").textContent = "";
  goTo(0);
});
addEventListener("resize", fitFormula);

goTo(state.step);
