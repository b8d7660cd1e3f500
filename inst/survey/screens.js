// Draws the state.

const screens = ["#earlier", "#welcome", "#quiz", "#finish"].map(find);
const [earlier, welcome, quiz, finish] = screens;

// The time tells apart those who gave no name, or the same one.
function ownerOf({ replies, began, changed }) {
  const time = new Date(began ?? changed);
  const when = time.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  return `${replies[0].name?.trim() || "No name"}, begun ${when}`;
}

function showOwner() {
  find("#owner").hidden = !record;
  if (!record) return;
  const isBlank = record.changed === null;
  find("#whose").textContent = isBlank ? "A new set of answers." : `Answers of: ${ownerOf(record)}.`;
  find("#someone-else").hidden = isBlank;
  find("#choose").hidden = allRecords().every((other) => other.respondent === record.respondent);
}

function showEarlier() {
  const buttons = allRecords().map((stored) => {
    const answered = `${Math.max(firstGap(stored) - 1, 0)} of ${lastStep - 1} answered`;
    const button = document.createElement("button");
    button.textContent = stored.saved
      ? `Open: ${ownerOf(stored)}. Saved`
      : `Go on: ${ownerOf(stored)}. ${answered}, not yet saved`;
    button.addEventListener("click", () => enter(readRecord(stored.respondent)));
    return button;
  });
  find("#resume").replaceChildren(...buttons);
}

function fillIn(form) {
  form.reset();
  for (const [name, value] of Object.entries(record.replies[step])) form.elements[name].value = value;
}

// Once there are answers, nobody can put another name to them.
function showWelcome() {
  fillIn(welcome);
  welcome.elements.name.readOnly = Boolean(record.replies[1].answer);
  find("#name-is-fixed").hidden = !welcome.elements.name.readOnly;
}

function showQuestion() {
  const template = bank.get(record.questions[step - 1]);
  quiz.querySelector("h2").textContent = `Question ${step} of ${lastStep - 1}`;
  find("#question").replaceChildren(template.content.cloneNode(true));
  find("#glossary").hidden = template.dataset.kind !== "property";
  fillIn(quiz);
  fitFormula();
}

function showFinish() {
  const { saved } = record;
  const text = find("textarea");
  // Writing the same text again would drop the selection that is being copied.
  if (text.value !== answerFile(record).replaceAll("\r", "")) text.value = answerFile(record);
  find("#to-save").hidden = finish.querySelector(".back").hidden = saved;
  find("#copied").hidden = saved !== "text";
  find("#saved").hidden = !saved || saved === "text";
  find("#afterwards").hidden = !saved;
  find("#save").textContent = saved ? "Save another copy" : "Save my answers";
  find("#save").classList.toggle("primary", !saved);
  find("#file-name").textContent = fileName(record);
}

function show() {
  const index = !record ? 0 : step === 0 ? 1 : step < lastStep ? 2 : 3;
  for (const screen of screens) screen.hidden = screen !== screens[index];
  Object.assign(find("progress"), { max: lastStep, value: step, hidden: !record });
  showOwner();
  [showEarlier, showWelcome, showQuestion, showFinish][index]();
  screens[index].querySelector("h2").focus();
  scrollTo(0, 0);
}
