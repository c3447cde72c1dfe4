# A flow may reword any of these under `prompts`.
not_understood: Sorry, I didn't understand.
not_understood_again: Sorry, I still didn't get that.
silence: Sorry, I didn't hear anything.
silence_again: I still can't hear you.
help_boolean: Please say yes or no, or press 1 for yes and 2 for no.
help_choice: "You can say: {{ heard }}."
help_keypad: You can also use the keypad.
confirm: I heard {{ heard }}. Is that right?
confirm_agent: Would you like to speak to a person?
confirm_goodbye: Would you like to end the call?
denied: Sorry about that.
no_agent: Sorry, there is nobody I can transfer you to.
goodbye: Goodbye.
give_up: Sorry, I can't help you with this right now. Goodbye.
