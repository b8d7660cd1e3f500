// One respondent's answers. Each respondent has a record of their own in the browser's storage, and
// a copy in the tab's history, as some browsers deny storage to a local file.

const storagePrefix = `legible-survey-${survey}`;
const storageKey = ({ respondent }) => `${storagePrefix}-${respondent}`;

function freshState() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  const digits = [...bytes].map((byte) => byte.toString(16).padStart(2, "0"));
  return {
    respondent: `r${digits.join("")}`,
    questions: drawQuestions(),
    replies: Array.from({ length: lastStep }, () => ({})),
    step: 0,
    saved: false,
    changed: 0,
  };
}

function isUsable(stored) {
  return (
    typeof stored?.respondent === "string" &&
    stored.questions?.length === lastStep - 1 &&
    stored.questions.every((key) => bank.has(key)) &&
    stored.replies?.length === lastStep &&
    Number.isInteger(stored.step) && stored.step >= 0 && stored.step <= lastStep
  );
}

// Storage may be denied, full or damaged, and the survey goes on without it.
function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

// The latest copy of each respondent's answers, the most recent first.
function latestCopies(copies) {
  const sorted = copies.filter(isUsable).sort((a, b) => (b.changed ?? 0) - (a.changed ?? 0));
  const respondents = sorted.map((copy) => copy.respondent);
  return sorted.filter((copy, index) => respondents.indexOf(copy.respondent) === index);
}

function storedStates() {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const own = keys.filter((key) => key.startsWith(storagePrefix));
  return latestCopies(own.map((key) => attempt(() => JSON.parse(localStorage.getItem(key)))));
}

// Another tab may have gone on with the same respondent. The step stays that of the first copy.
function upToDate(...copies) {
  const { respondent, step } = copies[0];
  const latest = latestCopies([...copies, ...storedStates()]);
  return { ...latest.find((copy) => copy.respondent === respondent), step };
}

function keep(state) {
  state.changed = Math.max(Date.now(), (state.changed ?? 0) + 1);
  attempt(() => localStorage.setItem(storageKey(state), JSON.stringify(state)));
  attempt(() => history.replaceState(state, ""));
}

function forget(state) {
  attempt(() => localStorage.removeItem(storageKey(state)));
}

// The first step that still needs a reply.
function firstGap({ replies }) {
  const needed = (step) => (step === 0 ? topics : ["answer", "confidence"]);
  const gap = replies.findIndex((reply, step) => !needed(step).every((name) => reply[name]));
  return gap < 0 ? lastStep : gap;
}
