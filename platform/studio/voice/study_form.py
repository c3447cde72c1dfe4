"""What an organiser says to create a study."""

import re

from django import forms
from django.http import QueryDict

from studio.voice.dealing import DIALOGUES_EACH, MOST_DIALOGUES

MOST_SCENARIOS = 50
LONGEST_SCENARIO = 1_000


class StudyForm(forms.Form):
    title = forms.CharField(max_length=100, help_text="Participants see it.")
    scenarios = forms.CharField(
        widget=forms.Textarea({"rows": 7}),
        help_text="What a participant should ring for. Leave an empty line between scenarios.",
    )
    most_dialogues = forms.IntegerField(
        label="Most dialogues",
        min_value=DIALOGUES_EACH,
        max_value=MOST_DIALOGUES,
        initial=250,
        help_text=f"In all. Each participant is asked for {DIALOGUES_EACH}.",
    )

    def __init__(self, data: QueryDict | None, *, has_scenarios: bool) -> None:
        super().__init__(data, label_suffix="")
        if has_scenarios:
            del self.fields["scenarios"]

    def clean_scenarios(self) -> list[str]:
        text = "\n".join(line.strip() for line in self.cleaned_data["scenarios"].splitlines())
        scenarios = re.split(r"\n{2,}", text)
        if len(scenarios) > MOST_SCENARIOS:
            raise forms.ValidationError(f"Give at most {MOST_SCENARIOS} scenarios.")
        if max(map(len, scenarios)) > LONGEST_SCENARIO:
            raise forms.ValidationError(f"Keep each within {LONGEST_SCENARIO:,} characters.")
        return scenarios
