// Each respondent has one record, which stays in the browser's storage until they remove it. It is
// read afresh for every change, so that tabs agree.

const storagePrefix = `legible-survey-${survey}-`;

// Some browsers deny storage to a local file. Records that it refused are kept here, and across a
// reload in the tab's history.
const unstored = new Map(history.state?.unstored);

// Storage may be denied, full or damaged, and the survey goes on without it.
function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

// `saved` becomes "file" or "text", for how the answers left the page. `changed` is null until the
// record is first written.
function newRecord() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  const digits = [...bytes].map((byte) => byte.toString(16).padStart(2, "0"));
  return {
    respondent: `r${digits.join("")}`,
    questions: drawQuestions(),
    replies: Array.from({ length: lastStep }, () => ({})),
    saved: false,
    changed: null,
  };
}

function readRecord(respondent) {
  const stored = attempt(() => JSON.parse(localStorage.getItem(storagePrefix + respondent)));
  const record = unstored.get(respondent) ?? stored;
  const isWhole =
    record?.questions?.length === lastStep - 1 &&
    record.questions.every((key) => bank.has(key)) &&
    record.replies?.length === lastStep;
  return isWhole ? record : null;
}

// The most recently changed comes first.
function allRecords() {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const own = keys.filter((key) => key.startsWith(storagePrefix));
  const stored = own.map((key) => key.slice(storagePrefix.length));
  const records = [...new Set([...stored, ...unstored.keys()])].map(readRecord);
  return records.filter(Boolean).sort((a, b) => b.changed - a.changed);
}

function writeRecord(record) {
  record.changed = Math.max(Date.now(), record.changed + 1);
  record.began ??= record.changed;
  try {
    localStorage.setItem(storagePrefix + record.respondent, JSON.stringify(record));
    unstored.delete(record.respondent);
  } catch {
    unstored.set(record.respondent, record);
  }
}

function removeRecord({ respondent }) {
  unstored.delete(respondent);
  attempt(() => localStorage.removeItem(storagePrefix + respondent));
}

// The first step that still needs a reply.
function firstGap({ replies }) {
  const needed = (step) => (step === 0 ? topics : ["answer", "confidence"]);
  const gap = replies.findIndex((reply, step) => !needed(step).every((name) => reply[name]));
  return gap < 0 ? lastStep : gap;
}
