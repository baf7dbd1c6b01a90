// A button that records: one press starts and another stops, since holding a key is hard for many users.

import { guarded } from "./page.js";

const REASONS = {
  NotAllowedError: "the browser was not allowed to use the microphone. Allow it with the icon in the address bar, and try again",
  NotFoundError: "no microphone was found. Plug one in, and try again",
  NotReadableError: "the microphone is in use by another program",
};
const SHORTEST_MS = 500;

export function recordWith(button, { onStart, onClip, isRaw = false }) {
  const label = button.textContent;
  let stop = null;
  let startedAt = 0;
  button.onclick = guarded(async () => {
    if (!stop) {
      stop = await start(button, isRaw);
      startedAt = performance.now();
      button.textContent = "Stop";
      button.classList.add("recording");
      onStart();
    } else if (performance.now() - startedAt > SHORTEST_MS) {
      await onClip(finish());
    }
  });
  function finish() {
    const clip = stop?.();
    stop = null;
    button.textContent = label;
    button.classList.remove("recording");
    return clip;
  }
  return { cancel: finish };
}

async function start(button, isRaw) {
  // A browser's noise suppression and gain control would change the very sounds that are measured.
  const audio = isRaw ? { echoCancellation: false, noiseSuppression: false, autoGainControl: false } : true;
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    throw new Error(REASONS[error.name] ?? `the microphone cannot be used: ${error.message}`);
  });
  const context = new AudioContext();
  await context.audioWorklet.addModule("/static/capture.js");
  const capture = new AudioWorkletNode(context, "capture");
  const blocks = [];
  capture.port.onmessage = ({ data }) => {
    blocks.push(Int16Array.from(data, (sample) => Math.max(-1, Math.min(sample, 1)) * 32767));
    if (blocks.length % 16 === 0) button.style.setProperty("--level", `${100 * Math.sqrt(Math.max(0, ...data))}%`);
  };
  context.createMediaStreamSource(stream).connect(capture).connect(context.destination);
  const limit = setTimeout(() => button.click(), 1000 * document.body.dataset.clipSeconds);
  return () => {
    clearTimeout(limit);
    stream.getTracks().forEach((track) => track.stop());
    context.close();
    return wav(blocks, context.sampleRate);
  };
}

function wav(blocks, rate) {
  const bytes = blocks.reduce((sum, block) => sum + block.byteLength, 0);
  const format = [Uint32Array.of(16), Uint16Array.of(1, 1), Uint32Array.of(rate, 2 * rate), Uint16Array.of(2, 16)];
  return new Blob(["RIFF", Uint32Array.of(36 + bytes), "WAVEfmt ", ...format, "data", Uint32Array.of(bytes), ...blocks]);
}
