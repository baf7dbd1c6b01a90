"""What a user is told when something cannot be done."""


class UtterlabError(Exception):
    """A job gave no result. The message names the cause and, where there is one, the fix."""


class UsageError(UtterlabError):
    """An option has a value that no input could make valid."""


class InterruptedRunError(UtterlabError):
    """Nothing is wrong with the input. The work so far is kept, and the same command resumes."""


class UnusableFileError(UtterlabError):
    """One file cannot be used. A batch records the reason and goes on."""


class SilentAudioError(UnusableFileError):
    """The file is undamaged, but holds no signal."""


class WrongTranscriptError(UnusableFileError):
    """The words do not fit the recording, which may still be of use without them."""


def require_within(**options: tuple[float | None, float, float]) -> None:
    """Each option as its value, if given, and its lowest and highest."""
    for name, (value, lowest, highest) in options.items():
        if value is not None and not lowest <= value <= highest:
            raise UsageError(f"--{name.replace('_', '-')} must be from {lowest:,} to {highest:,}")


def refuse_unused(reason: str, **is_given: object) -> None:
    """Refuse any of these options that was given, since the run would ignore it. `reason` follows "has no effect"."""
    for name in filter(is_given.get, is_given):
        raise UsageError(f"--{name.replace('_', '-')} has no effect {reason}")
