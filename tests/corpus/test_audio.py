import numpy as np
import pytest
import soundfile
import soxr
from makers import RATE, encode, tone, write

from utterlab.corpus import decoding
from utterlab.corpus.audio import load_audio
from utterlab.errors import UnusableFileError


@pytest.fixture(scope="module")
def speech(cohort):
    return load_audio(cohort / "control-2" / "01.flac").samples


def likeness(found, expected):
    size = min(len(found), len(expected))
    assert abs(len(found) - len(expected)) < 0.05 * RATE
    return np.corrcoef(found[:size], expected[:size])[0, 1]


@pytest.mark.parametrize(
    ("name", "rate", "subtype"),
    [
        ("a.WAV", 44_100, "PCM_24"),
        ("a.wav", 48_000, "FLOAT"),
        ("a.flac", 22_050, "PCM_16"),
        ("a.ogg", 44_100, "VORBIS"),
    ],
)
def test_stereo_at_any_rate(tmp_path, speech, name, rate, subtype):
    resampled = soxr.resample(speech, RATE, rate)
    soundfile.write(tmp_path / name, np.stack([resampled, resampled], axis=1), rate, subtype)
    # Vorbis is lossy, so the file is compared with what another decoder finds in it.
    expected = soxr.resample(soundfile.read(tmp_path / name)[0][:, 0], rate, RATE) if subtype == "VORBIS" else speech
    assert likeness(load_audio(tmp_path / name).samples, expected) > 0.99


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp3", "libmp3lame"), ("a.opus", "libopus"), ("a.m4a", "aac"), ("a.mp4", "aac")]
)
def test_compressed_audio_and_video_keep_their_timing(tmp_path, speech, name, codec):
    path = encode(tmp_path / name, speech, codec, with_video=name.endswith("mp4"))
    assert likeness(load_audio(path).samples, speech) > 0.98
    assert likeness(load_audio(path, 1.5, 2.5).samples, speech[24_000:40_000]) > 0.98


def test_a_file_is_read_for_what_it_holds_whatever_its_suffix(tmp_path, speech):
    path = encode(tmp_path / "a.m4a", speech, "aac").rename(tmp_path / "a.wav")
    assert likeness(load_audio(path).samples, speech) > 0.98


@pytest.mark.parametrize("other", [0.0, -1.0])
def test_a_dead_or_inverted_channel_changes_nothing(tmp_path, speech, other):
    write(tmp_path / "a.wav", np.stack([other * speech * 0.9, speech], axis=1))
    np.testing.assert_allclose(load_audio(tmp_path / "a.wav").samples, speech, atol=1e-3)


def test_a_very_quiet_recording_comes_out_at_the_same_level(tmp_path, speech):
    soundfile.write(tmp_path / "a.wav", speech / 1000, RATE, "FLOAT")
    np.testing.assert_allclose(load_audio(tmp_path / "a.wav").samples, speech, atol=1e-4)


def test_clipping_is_counted(tmp_path):
    # A sine at twice full scale is beyond it for two thirds of the time.
    write(tmp_path / "a.wav", np.clip(tone() / 0.15, -1, 1))
    assert load_audio(tmp_path / "a.wav").clipped_seconds == pytest.approx(2 / 3, abs=0.02)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "cannot be read"),
        (b"these are words, not sound", "cannot be read"),
        (b"#EXTM3U\n#EXTINF:1,\nother.wav\n", "cannot be read"),
        (np.zeros(0), "empty"),
        (np.zeros(RATE), "silent"),
        (tone(0.03), "30 ms"),
    ],
)
def test_unusable_audio_says_why(tmp_path, content, reason):
    with pytest.raises(UnusableFileError, match=reason):
        load_audio(write(tmp_path / "a.wav", content))


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_a_truncated_file_is_refused(tmp_path, speech, name):
    whole = write(tmp_path / name, speech).read_bytes()
    with pytest.raises(UnusableFileError, match=r"cut short|cannot be read"):
        load_audio(write(tmp_path / name, whole[: len(whole) // 2]))


def test_audio_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "LONGEST_SECONDS", 1)
    with pytest.raises(UnusableFileError, match="split it"):
        load_audio(write(tmp_path / "a.wav", tone(2)))
