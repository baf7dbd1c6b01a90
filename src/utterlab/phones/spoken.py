"""Written text as the words that a reader would say."""

import re
import unicodedata

from utterlab.phones.english.normaliser import spelled_out

_APOSTROPHES = str.maketrans("’‘ʼ`´", "'''''")
_HAN = "\u3400-\u9fff〇"
_HAN_DIGITS = "零一二三四五六七八九"


def english_text(text: str) -> str:
    """As it is read aloud: numbers, dates, money, signs and abbreviations are words. Punctuation stays."""
    text = text.translate(_APOSTROPHES)
    return spelled_out(text.lower() if text.isupper() else text)


def english_words(text: str) -> list[str]:
    """The lower-case words of `english_text`."""
    return written_words(english_text(text))


def written_words(text: str) -> list[str]:
    """Lower-case words without punctuation, in any script. Numbers stay whole, for espeak to read."""
    return cased_words(text.lower())


def cased_words(text: str) -> list[str]:
    """As `written_words`, with their capitals."""
    text = unicodedata.normalize("NFC", text.translate(_APOSTROPHES))
    kept = (
        c if unicodedata.category(c)[0] in "LMN" or c in "'%€$£" or _is_part_of_a_number(text, i) else " "
        for i, c in enumerate(text)
        if unicodedata.category(c) != "Cf"
    )
    return [word for token in "".join(kept).split() if (word := token.strip("'"))]


def mandarin_phrases(text: str) -> list[str]:
    """Runs of characters, with digits written as characters, and any words in Latin letters."""
    text = unicodedata.normalize("NFKC", text)
    text = re.sub(r"([0-9.]+)%", r"百分之\1", text)
    text = re.sub(r"(?<=[0-9])\.([0-9]+)", lambda m: "点" + _han_digits(m[1]), text)
    text = re.sub(r"[0-9]{4}(?=年)|[0-9]{9,}", lambda m: _han_digits(m[0]), text)
    text = re.sub(r"[0-9]+", lambda m: re.sub("^一十", "十", _han_number(int(m[0]))) or "零", text)
    return re.findall(f"[{_HAN}]+|[a-z']+", text.lower())


def _is_part_of_a_number(text: str, index: int) -> bool:
    if text[index] not in ".,-" or not text[index + 1 : index + 2].isdigit():
        return False
    before = text[index - 1 : index]
    return not before.strip() if text[index] == "-" else before.isdigit()


def _han_digits(digits: str) -> str:
    return "".join(_HAN_DIGITS[int(digit)] for digit in digits)


def _han_number(number: int) -> str:
    for size, name in ((10_000, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if number >= size:
            count, rest = divmod(number, size)
            return _han_number(count) + name + ("零" if 0 < rest < size // 10 else "") + _han_number(rest)
    return _HAN_DIGITS[number] if number else ""
