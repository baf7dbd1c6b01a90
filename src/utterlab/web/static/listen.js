import { $, call, download, element, guarded, tableRow } from "./page.js";

const ASIDES = ["filler", "false_start", "repetition", "retracing", "conduite_d_approche", "jargon", "off_topic"];
const LEAST_PIXELS_A_SECOND = 90;

let seed = 0;
let audio = null;
let blocks = [];

const kindOf = ({ type, text }) =>
  !text ? "silence" : ["word", "prolongation"].includes(type) ? "word" : ASIDES.includes(type) ? "aside" : "error";
const nameOf = ({ type }) => type.replace("_d_", " d'").replaceAll("_", " ");

function drawTimeline(events, seconds) {
  const scale = Math.max(LEAST_PIXELS_A_SECOND, ($("timeline").clientWidth - 30) / seconds);
  blocks = events.filter(({ start, end }) => end > start).map((event) => {
    const node = element("span", { className: kindOf(event), title: nameOf(event) }, event.text);
    Object.assign(node.style, { left: `${event.start * scale}px`, width: `${(event.end - event.start) * scale}px` });
    node.onclick = () => ($("player").currentTime = event.start);
    return { ...event, node };
  });
  const ticks = Array.from({ length: Math.ceil(seconds) }, (_, at) => element("small", { style: `left: ${at * scale}px` }, `${at} s`));
  $("timeline").replaceChildren(...blocks.map(({ node }) => node), ...ticks);
}

$("wanted").onsubmit = guarded(async ({ submitter }) => {
  if (submitter?.value === "another") seed += 1;
  $("status").textContent = "Making the speech…";
  const wanted = { ...Object.fromEntries(new FormData($("wanted"))), seed };
  const speech = await call("POST", "listen", wanted).finally(() => ($("status").textContent = ""));
  audio = new Blob([Uint8Array.from(atob(speech.audio), (letter) => letter.charCodeAt())], { type: "audio/wav" });
  $("result").hidden = false;
  $("status").textContent = `${speech.seconds.toFixed(1)} seconds of speech.`;
  $("spoken").textContent = speech.spoken;
  drawTimeline(speech.events, speech.seconds);
  $("events").replaceChildren(...speech.events.map((e) => tableRow(`${e.start.toFixed(1)} s`, nameOf(e), e.text, e.target)));
  URL.revokeObjectURL($("player").src);
  $("player").src = URL.createObjectURL(audio);
  $("player").play().catch(() => {}); // the browser may want a press of its own button
});

$("player").ontimeupdate = ({ target: { currentTime } }) => {
  for (const { node, start, end } of blocks) {
    if (node.classList.toggle("now", start <= currentTime && currentTime < end)) {
      $("timeline").scrollLeft = node.offsetLeft - $("timeline").clientWidth / 2;
    }
  }
};
$("save").onclick = () => download("simulated-speech.wav", audio);
