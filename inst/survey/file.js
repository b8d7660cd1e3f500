// The file of answers, which survey_read() reads.

// A leading apostrophe stops a spreadsheet from running a name as a formula.
function csvField(value) {
  const text = String(value ?? "").replace(/^[=+\-@']/, "'$&");
  return /[",;\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function answerRow(record, key, index) {
  const { dataset, content } = bank.get(key);
  const person = record.replies[0];
  const { answer, confidence } = record.replies[index + 1];
  return {
    version,
    survey,
    respondent: record.respondent,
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

function answerFile(record) {
  const rows = record.questions.map((key, index) => answerRow(record, key, index));
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)];
  return lines.map((fields) => `${fields.map(csvField).join(",")}\r\n`).join("");
}

const fileName = ({ respondent }) => `answers-${respondent}.csv`;

function download(record) {
  const link = document.createElement("a");
  // The byte order mark tells a spreadsheet that the text is UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", answerFile(record)], { type: "text/csv" }));
  link.download = fileName(record);
  link.click();
}
