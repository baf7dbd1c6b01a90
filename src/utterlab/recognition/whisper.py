"""Whisper in int8 on the CPU: the encoder in ONNX Runtime on thinned padding, the decoder in CTranslate2."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from utterlab.corpus.audio import SAMPLE_RATE
from utterlab.inference import onnx_session
from utterlab.recognition.padding import WINDOW_FRAMES, thinned
from utterlab.recognition.pieces import halves

_BATCH = 12
_FRAMES_STEP = 128  # clips are decoded together if they round up to the same number of frames
_MOST_TOKENS, _TOKENS_A_SECOND = 224, {"en": 10, "": 30}
_SHORTEST_RETRIED_SECONDS = 8
_FEWEST_LOOPS = 3


class Whisper:
    def __init__(self, folder: Path, sinks: Sequence[int], threads: int) -> None:
        self._sinks = np.array(sinks)
        self._encoder = onnx_session(folder / "encoder.onnx", threads)
        self._decoder = ctranslate2.models.Whisper(str(folder), compute_type="int8", intra_threads=threads)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def hear(self, pieces: Sequence[np.ndarray], language: str) -> list[str]:
        """A piece's text does not depend on the others."""
        texts: list[str] = []
        for start in range(0, len(pieces), 2 * _BATCH):
            some = pieces[start : start + 2 * _BATCH]
            for piece, tokens in zip(some, self._tokens(some, language), strict=True):
                if len(tokens) < _most_tokens(piece, language):
                    texts.append(self._tokenizer.decode(tokens).strip())
                elif len(piece) >= _SHORTEST_RETRIED_SECONDS * SAMPLE_RATE:  # the loop may have hidden later words
                    texts.append(" ".join(self.hear(halves(piece), language)).strip())
                else:
                    texts.append(self._tokenizer.decode(without_loop(tokens)).strip())
        return texts

    def _tokens(self, pieces: Sequence[np.ndarray], language: str) -> list[list[int]]:
        task = [f"<|{language}|>", "<|transcribe|>"] if self._decoder.is_multilingual else []
        prompt = ["<|startoftranscript|>", *task, "<|notimestamps|>"]
        encoded = [self._encode(piece) for piece in pieces]
        alike = defaultdict(list)
        found = {}
        for index, frames in enumerate(encoded):
            alike[len(frames)].append(index)
        for batch in (group[i : i + _BATCH] for group in alike.values() for i in range(0, len(group), _BATCH)):
            limits = [_most_tokens(pieces[index], language) for index in batch]
            memory = np.stack([encoded[index] for index in batch])
            results = self._decoder.generate(
                ctranslate2.StorageView.from_array(memory),
                [prompt] * len(batch),
                beam_size=1,
                max_length=2 * max(limits),  # half of it is set aside for a prompt
                return_no_speech_prob=True,
                return_scores=True,
            )
            for index, limit, result in zip(batch, limits, results, strict=True):
                is_silence = result.no_speech_prob > 0.6 and result.scores[0] < -1  # Whisper's own rule
                found[index] = [] if is_silence else result.sequences_ids[0][:limit]
        return [found[index] for index in range(len(pieces))]

    def _encode(self, piece: np.ndarray) -> np.ndarray:
        window = thinned(piece, self._sinks)
        bias = np.tile(window.log_weights, (1, 1, len(window.rows), 1))
        inputs = {"samples": window.samples[:, None], "rows": window.rows, "positions": window.positions, "bias": bias}
        frames = self._encoder.run(None, inputs)[0]
        # Frames that stand for many may as well be seen more than once.
        spare = min(-len(frames) % _FRAMES_STEP, WINDOW_FRAMES - len(frames))
        return np.concatenate([frames, frames[np.resize(np.flatnonzero(window.log_weights), spare)]])


def _most_tokens(piece: np.ndarray, language: str) -> int:
    rate = _TOKENS_A_SECOND.get(language, _TOKENS_A_SECOND[""])
    return min(12 + rate * len(piece) // SAMPLE_RATE, _MOST_TOKENS)


def without_loop(tokens: list[int]) -> list[int]:
    """Of an output that never ended, up to the end of the first round of what it kept repeating."""
    for period in range(1, len(tokens) // _FEWEST_LOOPS + 1):
        end = len(tokens)
        while end > period and tokens[end - 1] == tokens[end - 1 - period]:
            end -= 1
        if len(tokens) - end >= max((_FEWEST_LOOPS - 1) * period, 6):
            return tokens[:end]
    return tokens
