"""English function words by class, so that a rare word behaves like its common relatives."""

NUMBER = "#"
"""Stands for any number, so that no model holds the digits that a caller gave."""

_NUMBER_WORDS = frozenset(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety hundred thousand""".split()  # noqa: SIM905
)
_MEMBERS = {
    "filler": "uh um er erm eh ehm em ah hm hmm mm uhm",
    "article": "a an the my your our their its every another",
    "conjunction": "and but or because cause cos if although unless until till while whereas than",
    "link": "so then well now like just actually",
    "preposition": """of to at for from with in into on onto by about as between towards toward
        without during""",
    "particle": """up down out off over under above below along across around round through past
        back away before after""",
    "subject": "i we he she they",
    "subject_verb": """i'm i've i'll i'd we're we've we'll we'd you're you've you'll you'd he's
        she's they're they've they'll it's it'll that's there's""",
    "you": "you",
    "pronoun": "it me us him her them that this these those there here",
    "auxiliary": """am is are was were be been do does did have has had can could will would shall
        should may might must""",
    "negation": """not don't doesn't didn't haven't hasn't isn't aren't wasn't can't couldn't
        won't wouldn't shouldn't""",
    "question": "what where when which who why how what's where's whereabouts",
    "yes": "yes yeah yep yup aye sure correct",
    "no": "no nope nah",
    "acknowledgement": "okay ok right alright uh-huh mmhmm mm-hmm mhm um-hum oh fine good",
    "thanks": "please thanks bye goodbye",
    "number": NUMBER,
}
_CLASSES = {word: name for name, words in _MEMBERS.items() for word in words.split()}
_LONGEST_WORD = 24

OPENERS = frozenset(
    word
    for name in ("filler", "link", "conjunction", "yes", "no", "acknowledgement")
    for word in _MEMBERS[name].split()
)
"""Words that may come before a sentence without being part of it."""


def spelling(text: str) -> str:
    """How a model refers to a word."""
    if text in _CLASSES:
        return text
    text = text[:_LONGEST_WORD]
    if text.isalpha():
        return NUMBER if text in _NUMBER_WORDS else text
    if any(map(str.isnumeric, text)) or text.partition("-")[0] in _NUMBER_WORDS:
        return NUMBER
    return text


def word_class(spelt: str) -> str:
    if known := _CLASSES.get(spelt):
        return known
    if spelt.endswith("-"):
        return "broken"
    return "ing" if spelt.endswith("ing") else "ly" if spelt.endswith("ly") else "content"
