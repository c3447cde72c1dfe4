# Helps a customer install a Livebox, a DSL router. The four design points and the rewards
# follow the experiment of Laroche et al. (Orange Labs); the prompts are our own.
name: livebox
title: Livebox installation
time_zone: Europe/Paris
start: greet

rewards: {reject: -1, timeout: -1, hangup: -10, bypassed: 5, installed: 10, failed: -10}

variables:
  at_home: boolean
  has_internet: boolean
  wants_technician: boolean
  step_done: boolean
  light:
    type: choice
    choices:
      green: []
      red: [orange, amber, yellow, "off", not green, no light]
  visit_day: {type: date, prefer: future}
  visit_hours: time_range

intents:
  stuck:
    - I can't find it
    - I can't find the cable
    - which one is that
    - where does it go
    - it doesn't fit
    - I'm stuck
    - I need help with this
    - what does it look like
  wait:
    - hold on
    - one moment please
    - wait a second
    - give me a minute
    - hang on

defaults:
  style: neutral
  on_fail: give_up
  intents: {agent: to_agent}
  keys: {0: to_agent}

modules:
  greet:
    say: Welcome to the Livebox installation line.
    next: bypass
    alternatives:
      neutral: {}
      calm: {style: calm}
      expressive: {style: expressive}

  # Installing by phone is slow, so first look for a better way.
  bypass:
    run: [at_home, has_internet, wants_technician]
    next: install
    aim: find_out
    alternatives:
      home_first: {}
      technician_first: {run: [wants_technician, at_home, has_internet]}

  at_home:
    ask: Are you at home now?
    into: at_home
    answers: {no: call_back}
    alternatives:
      question: {}
      question_calm: {style: calm}
      question_expressive: {style: expressive}
      directive: {ask: Please tell me whether you are at home now.}

  has_internet:
    ask: Can you get online another way, on your mobile for instance?
    into: has_internet
    answers: {yes: online_guide}

  wants_technician:
    ask: Would you like a technician to come and install it?
    into: wants_technician
    answers: {yes: book_visit}

  call_back:
    say: You will need the Livebox in front of you. Please call us back from home. Goodbye.
    reward: bypassed
    outcome: resolved
    end: true

  online_guide:
    say: Then the illustrated guide is quickest. It is at example.com/livebox. Goodbye.
    reward: bypassed
    outcome: resolved
    end: true

  book_visit:
    opening: When would suit you? Tell me a day and between which hours.
    form:
      visit_day: Which day would suit you?
      visit_hours: Between which hours?
    confirm: always
    confirm_prompt: That is {{ visit_day | spoken }}, {{ visit_hours | spoken }}. Is that right?
    next: visit_noted

  visit_noted:
    say: Thank you. The appointments team will confirm that time with you. Goodbye.
    reward: bypassed
    outcome: resolved
    end: true

  install:
    say: Let's install it together.
    run: [filters, dsl, ethernet, power]
    next: check_light
    alternatives:
      step_by_step: {}
      power_first: {run: [power, dsl, ethernet, filters]}
      identify_first: {run: [identify, filters, dsl, ethernet, power]}
      overview_first: {run: [overview, filters, dsl, ethernet, power]}
      all_at_once: {run: [everything]}

  overview:
    say: There are four steps, the filters, the phone line, the computer and the power.

  identify:
    ask: >-
      First, lay out the white filters, the grey cable, the yellow cable and the power adapter.
      Put the small phone adapter aside, as you won't need it. Have you got them all?
    into: step_done
    answers: {no: identify_help}
    intents: {stuck: identify_help, wait: identify_help}
    timeout: 30
  identify_help:
    say: Take your time. The cables are under the cardboard tray.
    next: identify

  filters:
    ask: Put a white filter into every phone socket that you use. Is that done?
    into: step_done
    answers: {no: filters_help}
    intents: {stuck: filters_help, wait: filters_help}
    timeout: 30
  filters_help:
    say: Take your time. A filter is a small white block with two sockets.
    next: filters

  dsl:
    ask: Connect the grey cable from the phone socket to the port marked DSL. Is that done?
    into: step_done
    answers: {no: dsl_help}
    intents: {stuck: dsl_help, wait: dsl_help}
    timeout: 30
  dsl_help:
    say: Take your time. The DSL port is the narrow one, on the left at the back.
    next: dsl

  ethernet:
    ask: Connect the yellow cable from a yellow port to your computer. Is that done?
    into: step_done
    answers: {no: ethernet_help}
    intents: {stuck: ethernet_help, wait: ethernet_help}
    timeout: 30
  ethernet_help:
    say: Take your time. Any yellow port will do, and the plug clicks when it is in.
    next: ethernet

  power:
    ask: Plug in the power adapter and press the power button. Is that done?
    into: step_done
    answers: {no: power_help}
    intents: {stuck: power_help, wait: power_help}
    timeout: 30
  power_help:
    say: Take your time. The button is next to the round power socket.
    next: power

  everything:
    ask: >-
      Put a filter into each phone socket, connect the grey cable to the DSL port and the yellow
      cable to your computer, then plug in the power. Is all that done?
    into: step_done
    answers: {no: everything_help}
    intents: {stuck: everything_help, wait: everything_help}
    timeout: 60
  everything_help:
    say: Take your time. The ports have the same colours as the cables.
    next: everything

  check_light:
    ask: Wait until the light on the front stops blinking. Is it green or red?
    into: light
    answers: {green: installed, red: not_installed}
    timeout: 60

  installed:
    say: Your Livebox is ready. Goodbye.
    reward: installed
    outcome: resolved
    end: true

  not_installed:
    say: Then it needs an engineer. Please call our support line. Goodbye.
    outcome: failed
    end: true

  give_up:
    say: Sorry, I am having trouble understanding. Please call our support line. Goodbye.
    outcome: failed
    end: true

  to_agent:
    say: I'll put you through to a colleague.
    transfer: support
