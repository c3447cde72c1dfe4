"""A streaming speech recogniser's errors, after Khouzaimi et al., section 4.2."""

import calendar
import math
from random import Random

from dialogue_apps.engine.inputs import Hypothesis
from dialogue_apps.flow.format import Flow
from learning.simulators.planner import ordinal

N_BEST = 3
IN_N_BEST = 0.5
"""The chance that a misrecognised word is still among the N best."""
BOOST = 0.2
OWN_WORDS = 0.05
"""The share of the dictionary that means something to the app."""
_EVERYDAY = """
able across air also animal apple area baby ball bank bed bird black boat body bread brother
brown building cat chair child city cloud coat cold colour corner country dark desk dog door dream
dress earth egg engine face farm field fire fish floor flower food forest friend garden glass gold
grass green ground hand hat head heart hill horse ice island jane key king kitchen lake land leaf
letter light lion map market milk money moon mountain mouse music nose ocean paper pencil picture
plant queen rain river road rock roof room salt sand sea sheep ship shoe silver sister sky snow
song star stone street sugar table tea town train tree village wall water wheel white wind wood
"""

_Path = tuple[float, tuple[str, ...]]
"""A score, and what was heard for each word said."""


class Vocabulary:
    """What a recogniser may hear in one app, and the phrases that mean something there."""

    def __init__(self, flow: Flow) -> None:
        types = {variable.type for variable in flow.variables.values()}
        phrases = ["yes", "no"]
        for variable in flow.variables.values():
            phrases += [choice.replace("_", " ") for choice in variable.choices]
        if types & {"date", "datetime"}:
            months = map(str.lower, calendar.month_name[1:])
            phrases += [f"{month} {ordinal(day)}" for month in months for day in range(1, 32)]
        if types & {"time", "datetime", "time_range"}:
            phrases += [f"{hour} {half}" for hour in range(1, 13) for half in ("am", "pm")]
        self.concepts = {tuple(phrase.lower().split()[-2:]) for phrase in phrases}
        self.own_words = sorted({word for concept in self.concepts for word in concept})
        self.other_words = _EVERYDAY.split()


class Recogniser:
    def __init__(self, vocabulary: Vocabulary, error_rate: float, random: Random) -> None:
        self._vocabulary, self._error_rate, self._random = vocabulary, error_rate, random
        self.restart()

    def restart(self) -> None:
        self._paths: list[_Path] = [(1.0, ())]

    @property
    def heard(self) -> tuple[str, ...]:
        """For each word said, what the best hypothesis has: perhaps nothing, or two words."""
        return self._paths[0][1]

    def hear(self, word: str) -> None:
        """A hypothesis that completes a concept is boosted, which can revise earlier words."""
        concepts, paths = self._vocabulary.concepts, []
        for word_score, guess in self._guesses(word):
            is_concept = (guess,) in concepts
            for path_score, heard in self._paths:
                score = path_score * word_score
                if is_concept or (heard and (heard[-1], guess) in concepts):
                    score += BOOST * (1 - score)
                paths.append((score, (*heard, guess)))
        self._paths = sorted(paths, reverse=True)[:N_BEST]

    def hypotheses(self, count: int = 1) -> tuple[Hypothesis, ...]:
        """Each confidence is the geometric mean of the words' scores."""
        return tuple(
            Hypothesis(" ".join(filter(None, heard)), round(score ** (1 / len(heard)), 3))
            for score, heard in self._paths[:count]
        )

    def _guesses(self, word: str) -> list[tuple[float, str]]:
        random, chance = self._random, self._random.random()
        is_right = chance >= self._error_rate
        is_listed = chance < IN_N_BEST * self._error_rate
        place = 0 if is_right else random.randrange(1, N_BEST) if is_listed else None
        score, guesses = 1 / (1 + math.exp(-random.gauss(1 if is_right else -1, 1))), []
        for position in range(N_BEST):
            guesses.append((score, word if position == place else self._scramble(word)))
            score *= random.random()
        return guesses

    def _scramble(self, word: str) -> str:
        random, vocabulary = self._random.random, self._vocabulary
        if (chance := random()) < 0.15:
            return ""
        words = vocabulary.own_words if random() < OWN_WORDS else vocabulary.other_words
        while (other := words[int(random() * len(words))]) == word:
            pass
        return f"{word} {other}" if chance < 0.3 else other
