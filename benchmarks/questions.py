"""How often the patient means the right thing, on model-written and model-labelled student questions."""

import sys
from pathlib import Path

from utterlab.practice.case import built_in_cases, load_case
from utterlab.practice.meaning import meaning_of
from utterlab.practice.questions import read_question

QUESTIONS = Path(__file__).with_name("questions.txt")


def judged(path=QUESTIONS):
    """Each question, the reply, whether its topic is right, and the yes or no that was wanted and given."""
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            name, last_topic, text, topics, wanted = line.split("|")
            case = load_case(built_in_cases()[name])
            meaning = meaning_of(case, read_question(text, case.name), last_topic)
            given = {True: "y", False: "n", None: ""}[meaning.yes]
            yield text, meaning, (meaning.topic or "none") in topics.split(","), wanted.strip("?"), given


if __name__ == "__main__":
    rows = list(judged(*map(Path, sys.argv[1:])))
    for text, meaning, is_right, wanted, given in rows:
        if not is_right or wanted != given:
            print(f"{text} -> {meaning.text} ({meaning.topic}; wanted '{wanted}')")
    closed = [(wanted, given) for *_, wanted, given in rows if wanted]
    print(f"{sum(row[2] for row in rows)} of {len(rows)} got the right fact or a fitting don't know")
    print(f"{sum(row[2] and row[3] == row[4] for row in rows)} also had the right yes or no, or rightly none")
    print(f"Of {len(closed)} that the case settles: {sum(w == g for w, g in closed)} right,", end=" ")
    print(f"{sum(not g for _, g in closed)} without a yes or no, {sum(g not in ('', w) for w, g in closed)} wrong")
    print(f"{sum(bool(given and not wanted) for *_, wanted, given in rows)} others got a yes or no")
