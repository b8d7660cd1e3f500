// The screens, and the ways between them. Each step has an entry in the tab's history.

const screens = ["#earlier", "#welcome", "#quiz", "#finish"].map(find);
const [earlier, welcome, quiz, finish] = screens;

// Null while the visitor chooses between earlier answers and a fresh start.
let state = null;

function showScreen(screen) {
  for (const other of screens) other.hidden = other !== screen;
  find("progress").hidden = screen === earlier;
  find("#someone-else").hidden = screen === earlier || state.step === 0 || state.saved;
  screen.querySelector("h2").focus();
  scrollTo(0, 0);
}

function describe(stored) {
  const step = firstGap(stored);
  const name = stored.replies[0].name?.trim();
  const whose = name ? ` as ${name}` : "";
  if (stored.saved) return `Open the answers that were saved${whose}`;
  return `Go on${whose}: ${Math.max(step - 1, 0)} of ${lastStep - 1} answered, not yet saved`;
}

function showEarlier(states) {
  const buttons = states.map((stored) => {
    const button = document.createElement("button");
    button.textContent = describe(stored);
    button.addEventListener("click", () => takeUp(upToDate(stored)));
    return button;
  });
  find("#resume").replaceChildren(...buttons);
  showScreen(earlier);
}

function showQuestion() {
  const template = bank.get(state.questions[state.step - 1]);
  quiz.querySelector("h2").textContent = `Question ${state.step} of ${lastStep - 1}`;
  find("#question").replaceChildren(template.content.cloneNode(true));
  find("#glossary").hidden = template.dataset.kind !== "property";
}

function showFinish() {
  find("textarea").value = answerFile(state);
  find("#to-save").hidden = finish.querySelector(".back").hidden = state.saved;
  find("#restart").hidden = find("#saved").hidden = !state.saved;
  find("#someone-else").hidden = state.saved;
  find("#save").textContent = state.saved ? "Save another copy" : "Save my answers";
  find("#save").classList.toggle("primary", !state.saved);
  find("#file-name").textContent = fileName(state);
}

function fillIn(form) {
  form.reset();
  for (const [name, value] of Object.entries(state.replies[state.step])) {
    form.elements[name].value = value;
  }
}

function show() {
  state.step = state.saved ? lastStep : Math.min(state.step, firstGap(state));
  attempt(() => history.replaceState(state, ""));
  const screen = state.step === 0 ? welcome : state.step === lastStep ? finish : quiz;
  Object.assign(find("progress"), { max: lastStep, value: state.step });
  if (screen === quiz) showQuestion();
  if (screen === finish) showFinish();
  else fillIn(screen);
  showScreen(screen);
  if (screen === quiz) fitFormula();
}

function goForward(step) {
  state.step = step;
  attempt(() => history.pushState(state, ""));
}

// A preview or a duplicated tab may have no history to go back through.
function goBack() {
  if (history.length > state.step && isUsable(history.state)) return history.back();
  state.step -= 1;
  show();
}

// Lays down the steps so far, for the browser's Back button to return through.
function takeUp(chosen) {
  state = chosen;
  const last = firstGap(state);
  for (let step = state.saved ? last : 0; step <= last; step++) goForward(step);
  show();
}

// Shows what another tab has changed. It returns whether there was anything.
function catchUp() {
  const latest = state && upToDate(state);
  if (latest?.changed === state?.changed) return false;
  state = latest;
  show();
  return true;
}

function record(form) {
  if (catchUp()) return false;
  state.replies[state.step] = Object.fromEntries(new FormData(form));
  keep(state);
  return true;
}

// Once a copy may have left the page, the answers are final: two copies must agree.
function markSaved() {
  state.saved = true;
  keep(state);
  showFinish();
}

function start() {
  const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  const own = isUsable(history.state) ? [history.state] : [];
  const known = latestCopies([...own, ...storedStates()]).filter((stored) => stored.changed !== 0);
  const offered = known.filter((stored, index) => !stored.saved || index === 0);
  if (isReturn && own.length > 0) state = upToDate(history.state);
  else state = offered.length > 0 ? null : freshState();
  if (state) show();
  else showEarlier(offered);
}

function returnTo(entry) {
  if (!isUsable(entry)) return start();
  state = state ? upToDate(entry, state) : upToDate(entry);
  show();
}

// The second tap of a double tap would land on whatever the next screen has in that place.
let lastPress = null;
function ignoreDoubleTap(event) {
  if (event.detail === 0) return;
  const { timeStamp, clientX, clientY } = lastPress ?? {};
  const distance = Math.hypot(event.clientX - clientX, event.clientY - clientY);
  if (event.timeStamp - timeStamp < 500 && distance < 50) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastPress = event.target.closest("button") ? event : null;
  }
}

for (const form of [welcome, quiz]) {
  form.addEventListener("input", () => record(form));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!record(form)) return;
    goForward(state.step + 1);
    show();
  });
}
for (const button of findAll(".back")) button.addEventListener("click", goBack);
for (const button of findAll(".anew")) button.addEventListener("click", () => takeUp(freshState()));
find("#save").addEventListener("click", () => {
  catchUp();
  markSaved();
  download(state);
});
find("textarea").addEventListener("copy", markSaved);
find("#restart").addEventListener("click", () => {
  if (!confirm("This clears the answers from this page. Have you got the file?")) return;
  forget(state);
  takeUp(freshState());
});
addEventListener("click", ignoreDoubleTap, true);
addEventListener("popstate", (event) => returnTo(event.state));
addEventListener("storage", catchUp);
addEventListener("visibilitychange", catchUp);
addEventListener("resize", fitFormula);

start();
