"""The six questions after each dialogue. They measure what Khouzaimi et al.'s section 6.3 does."""

from typing import NamedTuple

from django import forms
from django.http import QueryDict


class Question(NamedTuple):
    name: str
    title: str
    text: str
    low: str
    high: str
    top: int = 6


QUESTIONS = (
    Question("reactivity", "Reactivity", "How quickly did it react?", "Very slowly", "At once"),
    Question(
        "reactivity_quality",
        "Reactivity quality",
        "Did its timing make the dialogue better?",
        "Not at all",
        "Very much",
    ),
    Question(
        "human_likeness",
        "Human-likeness",
        "How much was it like talking to a person?",
        "Not at all",
        "Just like it",
    ),
    Question(
        "efficiency", "Efficiency", "How efficiently did it get things done?", "Badly", "Very well"
    ),
    Question(
        "global_quality", "Overall quality", "How was the dialogue overall?", "Poor", "Excellent"
    ),
    Question(
        "potential_use",
        "Potential use",
        "Would you use it, if you could have it?",
        "Certainly not",
        "Certainly",
        top=4,
    ),
)


class SurveyForm(forms.Form):
    def __init__(self, data: QueryDict | None = None) -> None:
        super().__init__(data)
        for question in QUESTIONS:
            self.fields[question.name] = forms.TypedChoiceField(
                choices=[(score, str(score)) for score in range(1, question.top + 1)],
                coerce=int,
                widget=forms.RadioSelect,
            )

    def rows(self) -> list[tuple[Question, forms.BoundField]]:
        return [(question, self[question.name]) for question in QUESTIONS]
