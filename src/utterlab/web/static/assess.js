import { drawCourse } from "./course.js";
import { recordWith } from "./microphone.js";
import { $, button, call, complain, deleteButton, download, element, guarded, showDocument, tableRow } from "./page.js";

const PROMPTS_BEFORE_A_REST = 8;
const POLL_MS = 300;

let patient = null;
let visitId = null;
let promptNumber = 0;
let shownRows = null;

const visit = () => patient.visits.find(({ id }) => id === visitId);
const path = (rest = "") => `patients/${patient.id}${rest}`;
const visitPath = (rest = "") => path(`/visits/${visitId}${rest}`);
const unread = () => [...patient.prompts.keys()].filter((number) => !visit().read.includes(number));

async function choose() {
  microphone.cancel();
  patient = null;
  const patients = await call("GET", "patients");
  $("patients").replaceChildren(
    ...patients.map(({ id, name }) =>
      element(
        "li", {},
        element("span", {}, name),
        button("Open", `Open ${name}`, () => open(id)),
        deleteButton(`${name} with all their recordings`, () => call("DELETE", `patients/${id}`).then(choose)),
      ),
    ),
  );
  [$("choosing").hidden, $("patient").hidden] = [false, true];
}

async function open(id) {
  [patient, visitId, shownRows] = [{ id }, null, null];
  await refresh();
  [$("choosing").hidden, $("patient").hidden] = [true, false];
  $("patient-name").focus();
}

async function refresh(wantedVisit = visitId) {
  const fresh = await call("GET", path());
  if (fresh.id !== patient?.id) return;
  patient = fresh;
  $("patient-name").textContent = patient.name;
  $("visits").replaceChildren(...patient.visits.map(({ id, date }) => element("option", { value: id }, date)));
  showVisit((patient.visits.find(({ id }) => id === wantedVisit) ?? patient.visits.at(-1))?.id);
  await showProfile(patient.profile);
}

function showVisit(id) {
  const isAnother = id !== visitId;
  $("visits").value = visitId = id;
  for (const part of ["visit", "visit-choice", "delete-visit"]) $(part).hidden = !id;
  if (!id) return;
  if (isAnother) showPrompt(unread()[0] ?? 0);
  $("reading").hidden = !patient.prompts.length;
  const counts = Object.entries(visit().tokens);
  const lacking = counts.filter(([, count]) => count < patient.enough).length;
  $("enough").textContent = lacking
    ? `${visit().read.length} read. ${lacking} of ${counts.length} contrasts need more speech.`
    : `${visit().read.length} read. There is enough speech for every contrast.`;
  $("contrasts").replaceChildren(
    ...counts.map(([title, value]) => element("label", {}, title, element("progress", { max: patient.enough, value }))),
  );
  $("guessing").hidden = visit().files.every((file) => file.has_transcript);
  $("recordings").replaceChildren(...visit().files.map(recordingRow));
}

function showPrompt(number) {
  microphone.cancel();
  promptNumber = number;
  const isRead = visit().read.includes(number);
  $("prompt-number").textContent = `Sentence ${number + 1} of ${patient.prompts.length}${isRead ? ", recorded. Recording again replaces it." : ""}`;
  $("prompt").textContent = patient.prompts[number] ?? "";
}

function recordingRow({ id, name, suffix, has_transcript }) {
  const words = element("input", { required: true, ariaLabel: `What is said in ${name}`, placeholder: "What is said" });
  const onsubmit = guarded(() => upload([new File([words.value], `${name}.txt`)]));
  return element(
    "li", {},
    element("span", {}, `${name}${suffix}`, element("span", { className: "muted" }, !suffix ? " needs its recording" : has_transcript && " with transcript")),
    !has_transcript && element("form", { onsubmit }, words, element("button", {}, "Save")),
    deleteButton(name, () => call("DELETE", visitPath(`/recordings/${id}`)).then(() => refresh())),
  );
}

// One bad file does not stop the others.
async function upload(files) {
  const [problems, target, largest] = [[], visitPath("/files"), document.body.dataset.uploadMb];
  for (const [number, file] of files.entries()) {
    $("uploading").textContent = `Adding ${number + 1} of ${files.length}…`;
    if (file.size > largest * 2 ** 20) problems.push(`“${file.name}” is over ${largest} MB`);
    else await call("POST", `${target}?file=${encodeURIComponent(file.name)}`, file).catch(({ message }) => problems.push(`“${file.name}” was not added: ${message}`));
  }
  $("uploading").textContent = `${files.length - problems.length} of ${files.length} added.`;
  $("files").value = "";
  await refresh();
  complain(problems.slice(0, 5).join(".\n") + (problems[5] ? `.\nSo too ${problems.length - 5} more` : ""));
}

async function showProfile({ progress, error, rows, skipped, is_outdated }) {
  $("progress").hidden = !progress;
  $("step").textContent = progress ? `${progress.step}…` : rows && !is_outdated ? "Measured." : "";
  $("results").hidden = !rows;
  if (error) complain(error);
  if (progress) {
    Object.assign($("progress"), { max: progress.total, value: progress.done });
    setTimeout(() => patient && refresh().catch(({ message }) => complain(message)), POLL_MS);
    shownRows = null;
  }
  $("outdated").hidden = !is_outdated;
  if (!rows || shownRows) return;
  shownRows = rows;
  const measure = rows.some((row) => row.composite_adjusted != null) ? "composite_adjusted" : "composite";
  const title = measure === "composite" ? "Composite d′ as recorded" : "Adjusted composite d′";
  $("measure-title").textContent = title;
  $("adjusted").hidden = measure === "composite";
  $("rows").replaceChildren(...rows.map((row) => courseRow(row, measure)));
  $("skipped").hidden = !skipped.length;
  $("skipped").replaceChildren(...skipped.map((line) => element("li", {}, `Left out: ${line}`)));
  const points = rows.map((row) => ({ ...row, value: row[measure], low: row[`${measure}_low`], high: row[`${measure}_high`] }));
  drawCourse($("course"), points, title);
  showDocument($("report"), await call("GET", path("/report")));
}

function courseRow(row, measure) {
  const [value, low, high] = ["", "_low", "_high"].map((end) => row[measure + end]?.toFixed(2) ?? "");
  const notes = [row.status !== "ok" && row.status, row.recording_problems].filter(Boolean).join("; ");
  return tableRow(row.date, row.task, value, low && `${low} to ${high}`, row.healthy_range ?? "", row.change ?? "", notes);
}

const microphone = recordWith($("record"), {
  isRaw: true,
  onStart: () => ($("status").textContent = "Recording. Press Stop after the sentence."),
  async onClip(clip) {
    $("status").textContent = "";
    await call("PUT", visitPath(`/prompts/${promptNumber}/audio`), clip);
    await refresh();
    const left = unread();
    showPrompt(left.find((number) => number > promptNumber) ?? left[0] ?? promptNumber);
    const rest = visit().read.length % PROMPTS_BEFORE_A_REST ? "" : " This is a good moment to rest; you can come back at any time.";
    $("status").textContent = left.length ? `Saved.${rest}` : "Saved. That was the last sentence.";
  },
});

const step = (by) => () => showPrompt((promptNumber + by + patient.prompts.length) % patient.prompts.length);
$("previous").onclick = step(-1);
$("next").onclick = step(1);
$("adding").onsubmit = guarded(async ({ target }) => {
  const { id } = await call("POST", "patients", Object.fromEntries(new FormData(target)));
  target.reset();
  await open(id);
});
$("leave").onclick = guarded(() => choose().then(() => $("choose-title").focus()));
$("date").value = new Date().toLocaleDateString("sv"); // Swedish writes dates as ISO does
$("new-visit").onsubmit = guarded(async () => refresh((await call("POST", path("/visits"), { date: $("date").value })).id));
$("visits").onchange = ({ target }) => showVisit(target.value);
$("delete-visit").onclick = guarded(
  () => confirm(`Delete the visit of ${visit().date} with its recordings?`) && call("DELETE", visitPath()).then(() => refresh()),
);
$("files").onchange = guarded(({ target }) => upload([...target.files]));
$("dropping").ondragover = $("dropping").ondragleave = (event) => {
  event.preventDefault();
  $("dropping").classList.toggle("over", event.type === "dragover");
};
$("dropping").ondrop = guarded(({ dataTransfer }) => {
  $("dropping").classList.remove("over");
  return upload([...dataTransfer.files]);
});
$("measure").onclick = guarded(async () => {
  await call("POST", path("/profile"), { transcribe: $("transcribe").checked });
  shownRows = null;
  await refresh();
});
$("save-report").onclick = guarded(async () => download("speech-profile.html", await call("GET", path("/report"))));
$("save-table").onclick = guarded(async () => download("profiles.csv", await call("GET", path("/table"))));

guarded(choose)();
