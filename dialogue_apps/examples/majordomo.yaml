# Schedules tasks in a smart home, some of which cannot run at the same time.
# After Khouzaimi, Laroche and Lefèvre (2017); the prompts are our own.
name: majordomo
title: Majordomo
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
      alarm: [alarm clock]
      heating: [heater]
      open_windows: [windows, opening the windows]
      absence_mode: [away mode]
      laundry: [washing machine]
      air_conditioning: [air conditioner]
      pool_warming: [swimming pool warming, warm the pool]
      pool_cleaning: [swimming pool cleaning, clean the pool]
      calm_mode: [quiet mode]
      mow_lawn: [mowing, lawn mowing]
      water_lawn: [watering, lawn watering]
      record_channel_one: [channel one]
      record_channel_two: [channel two]
      record_channel_three: [channel three]
      hoover: [vacuum, vacuuming, hoovering]
      run_bath: [bath]
  day: {type: date, prefer: future}
  hours: time_range
  objection: text
  contents: text

intents:
  list_everything:
    - what is scheduled
    - read my schedule
    - what have you got planned
    - list my tasks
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
  check: {url: "example:majordomo/check", read_only: true}
  change: {url: "example:majordomo/change"}
  list: {url: "example:majordomo/list", read_only: true}

defaults:
  on_fail: start_again
  retries: 5

modules:
  welcome:
    say: This is your Majordomo.
    next: request

  request:
    opening: What would you like to do?
    form:
      action: Do you want to add, move or delete a task?
      name: Which task?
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

  # Another call may have changed the schedule since the check.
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
