// What the visitor's actions do to the state.

function reply(form) {
  const given = Object.fromEntries(new FormData(form));
  const isKept = change({ replies: record.replies.map((old, at) => (at === step ? given : old)) });
  showOwner();
  return isKept;
}

function markSaved(how) {
  change({ saved: how });
  showFinish();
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

function onClick(selector, action) {
  for (const button of findAll(selector)) button.addEventListener("click", action);
}

for (const form of [welcome, quiz]) {
  form.addEventListener("input", () => reply(form));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (reply(form)) enter(record, step + 1);
  });
}
onClick(".back", () => enter(record, step - 1));
onClick(".anew", () => enter(newRecord()));
onClick("#choose", () => enter(null));
onClick("#save", () => {
  catchUp();
  if (step !== lastStep) return;
  download(record);
  markSaved("file");
});
onClick("#remove", () => {
  if (!confirm("This removes your answers from this device. Have you sent them?")) return;
  removeRecord(record);
  enter(newRecord());
});
find("textarea").addEventListener("copy", ({ target: { value, selectionStart, selectionEnd } }) => {
  const isWhole = value.slice(selectionStart, selectionEnd).trim() === value.trim();
  if (isWhole && !catchUp()) markSaved("text");
});
for (const type of ["focusin", "change"]) quiz.addEventListener(type, revealGraph);
addEventListener("click", ignoreDoubleTap, true);
addEventListener("popstate", followHistory);
for (const type of ["storage", "visibilitychange"]) addEventListener(type, catchUp);
addEventListener("resize", fitFormula);

// Every screen starts at its top.
history.scrollRestoration = "manual";
start();
