"""Sentences to read aloud, and whether those read so far hold enough of every contrast."""

from collections import Counter
from collections.abc import Iterable

from utterlab.phones.g2p import pronounce
from utterlab.phones.languages import load_language

ENOUGH_TOKENS = 25  # on each side of a contrast

# A stored patient keeps their own copy, so that a change here cannot break their course.
PROMPTS = """\
My mother made some good soup.
Josh took two books to school.
The black cat sat on a soft mat.
Father shops for food at noon.
Put the blue jug back on the shelf.
Ann has a bad cough and a sore foot.
We saw a tall ship moving past.
Tom cooks fish in a hot pan.
The moon shone on the calm pool.
Sue should pack a warm jacket.
Nine men pushed the heavy van.
Bob chose a cheap wool hat.
Look at the ducks on the pond.
Dad lost his boots at the zoo.
She can sing a long sad song.
The judge shook my hand.
Move the box off the top step.
Pam drank a full glass of juice.
A goose stood on the barn roof.
Matt thanked the doctor this morning.
Who put jam on the wooden spoon?
John usually naps after lunch.
Five socks hang from a hook.
You could catch the bus at two.""".splitlines()


def token_counts(texts: Iterable[str]) -> dict[str, int]:
    """For each contrast by its title, the phones on its rarer side."""
    english = load_language("en")
    phones = Counter(english.fold(p) for text in texts for w in pronounce(text, english) for p in w.pronunciations[0])
    return {
        contrast.title: min(sum(phones[phone] for phone in side) for side in (contrast.positive, contrast.negative))
        for contrast in english.contrasts
    }
