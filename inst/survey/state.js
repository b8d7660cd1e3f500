// The tab's state: the record on screen, and the step of it. With no record, the visitor is
// choosing one. Only enter() changes the state, and the screen and the history then follow it.
//
//   choosing  -- go on, start anew -->  answering, steps 0 to lastStep  -- save -->  saved
//
// "Start anew" and "Earlier answers" lead out of any state, and leave the record as it is.

let record = null;
let step = 0;

// A step is reached only through those before it. Saved answers are final, as two copies must agree.
function enter(nextRecord, nextStep = lastStep) {
  record = nextRecord ?? (allRecords().length > 0 ? null : newRecord());
  step = !record ? 0 : record.saved ? lastStep : Math.min(nextStep, firstGap(record));
  show();
  syncHistory();
}

// Takes up what another tab has done to the record, and returns whether there was anything.
function catchUp() {
  if (record?.changed === null) return false;
  const latest = record && readRecord(record.respondent);
  if (record && latest?.changed === record.changed) return false;
  enter(latest, step);
  return true;
}

// A change is dropped if it was made on a screen that was out of date.
function change(fields) {
  if (catchUp()) return false;
  writeRecord(Object.assign(record, fields));
  syncHistory();
  return true;
}

// The tab's history has an entry for each step up to the present one, all of one respondent. Saved
// answers and the choice of a record have just one, so that the browser's Back leaves the page.
let isRewinding = false;

const isOwnEntry = (entry) => entry?.respondent === record?.respondent;

function syncHistory() {
  if (isRewinding) return;
  const depth = history.state?.depth ?? 0;
  const wanted = record?.saved ? 0 : step;
  const kept = isOwnEntry(history.state) ? wanted : 0;
  const entry = (depth) => ({ depth, respondent: record?.respondent, unstored: [...unstored] });
  attempt(() => {
    if (depth > kept) {
      history.go(kept - depth);
      isRewinding = true;
    } else {
      history.replaceState(entry(depth), "");
      for (let next = depth + 1; next <= wanted; next++) history.pushState(entry(next), "");
    }
  });
}

function followHistory({ state: entry }) {
  const isVisitorsMove = !isRewinding && record && isOwnEntry(entry);
  isRewinding = false;
  if (isVisitorsMove) enter(record, entry.depth);
  else syncHistory();
}

// A reload returns to the tab's own record. A new visit chooses.
function start() {
  const isReturn = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  const { respondent, depth } = history.state ?? {};
  if (isReturn && respondent) enter(readRecord(respondent) ?? newRecord(), depth);
  else enter(null);
}
