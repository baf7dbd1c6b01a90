"""Two scripted students, for testing that skill pays. They see only what a student would see."""

from utterlab.practice.behaviour import Move
from utterlab.practice.conversation import Conversation
from utterlab.practice.topics import TOPICS

AGENDA = ("feeling", "pain", "worry", "wish", "household", "work", "children", "pets", "hobby", "town", "drink", "food")
TURNS = 30


def skilled(conversation, topic):
    """Short questions with a keyword; then time, cues and a check."""
    question = TOPICS[topic].questions[0]
    conversation = yield Move(question, keywords=question.split()[-1].strip("?"))
    for rescue in ("Take your time. I know that you know.", "Can you show me?"):
        last = conversation.turns[-1]
        if last.outcome not in ("got across", "no fact"):
            conversation = yield Move(question, question) if last.outcome == "misunderstood" else Move(rescue)
    if (last := conversation.turns[-1]).outcome == "got across" and len(conversation.turns) % 2:
        word = conversation.case.known[last.topic].keyword
        yield Move(f"So, {word}. Is that right?", word)


def poor(conversation, topic):
    """The same questions, but buried and quick; and every third time it cuts the reply off."""
    count = len(conversation.turns)
    opening = "Come on, dear." if count % 7 == 6 else "I have quite a lot of things to get through with you today."
    text = f"{opening} {TOPICS[topic].questions[0]}"
    yield Move(text, seconds=len(text.split()) / 4, interrupted=count % 3 == 2)


def converse(case, partner, seed):
    conversation = Conversation(case, seed)
    while True:
        for topic in AGENDA:
            moves = partner(conversation, topic)
            move = next(moves)
            while move:
                if len((conversation := conversation.after(move)).turns) == TURNS:
                    return conversation
                try:
                    move = moves.send(conversation)
                except StopIteration:
                    move = None
