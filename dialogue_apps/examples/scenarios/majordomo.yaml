# What callers ring for. A slot is [days from today, from, to]; the first is preferred.
- wants:
    - {action: add, name: heating, slots: [[2, 6, 9]]}
    - {action: add, name: run_bath, slots: [[2, 19, 20]]}
- has:
    laundry: {slots: [[3, 10, 12]]}
  wants:
    - {action: modify, name: laundry, slots: [[4, 14, 16]]}
    - {action: add, name: hoover, slots: [[4, 10, 11]]}
- has:
    mow_lawn: {slots: [[5, 15, 17]]}
    alarm: {slots: [[6, 7, 8]]}
  wants:
    - {action: delete, name: alarm}
    - {action: add, name: pool_warming, slots: [[6, 9, 13]]}
- has:
    open_windows: {priority: 1, slots: [[2, 14, 16], [2, 8, 9]]}
  wants:
    - {action: add, name: air_conditioning, priority: 2, slots: [[2, 13, 18]]}
- has:
    calm_mode: {priority: 3, slots: [[4, 13, 15]]}
  wants:
    - {action: add, name: hoover, slots: [[4, 14, 15], [4, 16, 17]]}
- has:
    record_channel_one: {priority: 1, slots: [[7, 20, 22]]}
  wants:
    - {action: add, name: record_channel_two, priority: 2, slots: [[7, 21, 23]]}
- has:
    water_lawn: {priority: 1, slots: [[3, 9, 10], [3, 20, 21]]}
  wants:
    - {action: add, name: mow_lawn, priority: 2, slots: [[3, 9, 11]]}
    - {action: add, name: laundry, slots: [[5, 13, 15]]}
- has:
    pool_cleaning: {priority: 2, slots: [[8, 10, 12]]}
    heating: {slots: [[9, 6, 8]]}
  wants:
    - {action: add, name: pool_warming, slots: [[8, 11, 15], [8, 13, 17]]}
    - {action: delete, name: heating}
- has:
    open_windows: {priority: 1, slots: [[6, 10, 11]]}
    alarm: {slots: [[6, 7, 8]]}
  wants:
    - {action: add, name: absence_mode, priority: 2, slots: [[6, 9, 19]]}
    - {action: modify, name: alarm, slots: [[6, 6, 7]]}
- has:
    laundry: {priority: 1, slots: [[10, 21, 23], [11, 9, 11]]}
  wants:
    - {action: add, name: calm_mode, priority: 2, slots: [[10, 20, 23]]}
    - {action: add, name: record_channel_three, slots: [[11, 18, 19]]}
