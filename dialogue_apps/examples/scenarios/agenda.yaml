# What simulated callers ring for. A slot is [days from today, from, to]; the first is preferred.
- has:
    house_cleaning: {priority: 1, slots: [[3, 14, 16], [5, 9, 11]]}
  wants:
    - {action: add, name: birthday_party, priority: 2, slots: [[3, 15, 18]]}
    - {action: add, name: book_club, slots: [[6, 19, 21]]}
- has:
    team_meeting: {priority: 3, slots: [[8, 10, 12]]}
    yoga_class: {priority: 1, slots: [[9, 18, 19]]}
  wants:
    - {action: add, name: dentist_appointment, priority: 2, slots: [[8, 11, 12], [10, 16, 17]]}
    - {action: delete, name: yoga_class}
- has:
    guitar_lesson: {priority: 1, slots: [[12, 17, 18]]}
  wants:
    - {action: add, name: football_game, priority: 2, slots: [[12, 16, 19]]}
    - {action: add, name: family_dinner, priority: 2, slots: [[14, 19, 22]]}
