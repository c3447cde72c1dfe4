# Keeps a personal agenda, in which no two events may overlap.
# After Khouzaimi, Laroche and Lefèvre (2017); the prompts are our own.
name: agenda
title: Personal agenda
start: welcome

rewards: {task: 150, second: -1, cut_in: -5}

turn_taking:
  alternatives:
    timer: {}
    handcrafted: {strategy: handcrafted}
    learned: {strategy: learned}

variables:
  action:
    type: choice
    choices:
      add: [schedule, create, put in, plan]
      modify: [move, change, reschedule]
      delete: [remove, cancel]
  name:
    type: choice
    choices:
      birthday_party: [birthday]
      football_game: [football match, football]
      house_cleaning: [cleaning]
      dentist_appointment: [dentist]
      doctor_appointment: [doctor]
      team_meeting: []
      job_interview: [interview]
      guitar_lesson: [guitar]
      tennis_match: [tennis]
      yoga_class: [yoga]
      family_dinner: []
      business_lunch: []
      car_service: [garage]
      grocery_shopping: [shopping]
      book_club: []
      school_play: []
      hair_cut: [hairdresser]
      movie_night: [cinema, movie]
  day: {type: date, prefer: future}
  hours: time_range
  objection: text
  contents: text

intents:
  list_everything:
    - what is in my agenda
    - read my agenda
    - what do I have planned
    - list my events
  that_is_all:
    - that's all
    - that is all thanks
    - nothing else
    - I'm done
    - that's all for now
    - that will be all thank you
    - that's everything
    - I have finished

# `example:` stands for the back ends that ship with callwise. Your own have an https:// address.
backends:
  check: {url: "example:agenda/check", read_only: true}
  change: {url: "example:agenda/change"}
  list: {url: "example:agenda/list", read_only: true}

defaults:
  on_fail: start_again
  retries: 5

modules:
  welcome:
    say: This is your agenda.
    next: request

  request:
    opening: What would you like to do?
    form:
      action: Do you want to add, move or delete an event?
      name: Which event?
      day: {ask: "On which day?", when: action != 'delete'}
      hours: {ask: "From when to when?", when: action != 'delete'}
    check: check
    confirm: always
    confirm_prompt: >-
      So, {{ action | replace: "modify", "move" }} {{ name | spoken }}
      {%- if action != "delete" %}, {{ day | spoken }}, {{ hours | spoken }}{% endif %}.
      Is that right?
    intents: {list_everything: look_up, that_is_all: farewell, goodbye: farewell}
    next: change
    alternatives:
      mixed: {}
      system: {initiative: system}
      user: {initiative: user}

  change:
    call: change
    send: {action: "{{ action }}", name: "{{ name }}", day: "{{ day }}", hours: "{{ hours }}"}
    save: {objection: objection}
    next: result

  # Another call may have changed the agenda since the check.
  result:
    branch: [{when: objection != nil, next: refused}]
    next: changed

  refused:
    say: "{{ objection }}"
    next: request

  changed:
    say: Done.
    reward: task
    completes_task: true
    next: request

  look_up:
    call: list
    save: {contents: text}
    next: read_out

  read_out:
    say: "{{ contents }}"
    next: request

  start_again:
    say: Let's start again.
    next: request

  farewell:
    say: Goodbye.
    outcome: resolved
    end: true
