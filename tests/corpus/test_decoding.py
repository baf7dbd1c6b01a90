import struct

import numpy as np
import pytest
import soundfile
from makers import RATE, encode, tone, write

from utterlab.corpus.audio import load_audio
from utterlab.errors import UnusableFileError

BEEP_AT_ONE_SECOND = np.concatenate([tone(1) / 100, tone(0.5), tone(1.5) / 100])


def beep_time(audio):
    return audio.start + np.argmax(np.abs(audio.samples) > 0.25) / RATE


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.mov", "aac"), ("a.mkv", "libopus")])
@pytest.mark.parametrize("stretch", [(0, None), (3, 6), (4.8, 5.8)])
def test_a_video_whose_sound_starts_late_keeps_the_pictures_time(tmp_path, name, codec, stretch):
    path = encode(tmp_path / name, BEEP_AT_ONE_SECOND, codec, with_video=True, delay_seconds=4)
    assert beep_time(load_audio(path, *stretch)) == pytest.approx(5, abs=0.01)


def test_a_stretch_before_a_videos_sound_is_named(tmp_path):
    path = encode(tmp_path / "a.mp4", BEEP_AT_ONE_SECOND, "aac", with_video=True, delay_seconds=4)
    with pytest.raises(UnusableFileError, match="no audio at 1 s"):
        load_audio(path, 1, 2)


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24"])
@pytest.mark.parametrize(("riff_bytes", "data_bytes"), [(0, 0), (36, 0), (24_036, 24_000), (2**32 - 1, 2**32 - 1)])
def test_a_wav_whose_header_was_never_finished_is_read_whole(tmp_path, subtype, riff_bytes, data_bytes):
    soundfile.write(tmp_path / "whole.wav", BEEP_AT_ONE_SECOND, RATE, subtype)
    data = bytearray((tmp_path / "whole.wav").read_bytes())
    struct.pack_into("<I", data, 4, riff_bytes)
    struct.pack_into("<I", data, data.index(b"data") + 4, data_bytes)
    path = write(tmp_path / "a.wav", bytes(data))
    np.testing.assert_allclose(load_audio(path).samples, load_audio(tmp_path / "whole.wav").samples, atol=1e-4)
    assert beep_time(load_audio(path, 0.9, 2)) == pytest.approx(1, abs=0.01)


def test_notes_after_a_wavs_sound_are_not_sound(tmp_path):
    data = write(tmp_path / "a.wav", tone(1)).read_bytes() + b"iXML" + struct.pack("<I", 9000) + b"x" * 9000
    assert len(load_audio(write(tmp_path / "a.wav", data)).samples) == RATE


def test_a_flac_that_gives_no_length_is_read_whole(tmp_path):
    data = bytearray(write(tmp_path / "a.flac", tone(1)).read_bytes())
    data[22:26] = bytes(4)  # the count of samples
    assert len(load_audio(write(tmp_path / "a.flac", bytes(data))).samples) == RATE


@pytest.mark.parametrize(
    ("name", "codec", "second_rate"),
    [
        ("a.mp3", "libmp3lame", 48_000),
        ("a.mp3", "libmp3lame", 22_050),
        ("a.aac", "aac", 48_000),
        ("a.opus", "libopus", 48_000),
    ],
)
def test_two_files_joined_are_read_as_one(tmp_path, name, codec, second_rate):
    first = encode(tmp_path / name, tone(2) / 100, codec).read_bytes()
    second = encode(tmp_path / name, BEEP_AT_ONE_SECOND, codec, second_rate).read_bytes()
    audio = load_audio(write(tmp_path / name, first + second))
    assert audio.end == pytest.approx(5, abs=0.2)
    assert beep_time(audio) == pytest.approx(3, abs=0.2)


def test_two_wavs_joined_are_not_read_as_the_first_alone(tmp_path):
    data = write(tmp_path / "a.wav", tone(1)).read_bytes()
    with pytest.raises(UnusableFileError, match="end to end"):
        load_audio(write(tmp_path / "a.wav", data + data))
