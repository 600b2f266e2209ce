# Neither message comes.
steps:
  - publish: {from: guest, to: bookings, type: Reserve}
  - wait: 15m
  - expect: {to: guest, type: Result, data: {state: expired}}
  - instances: 0
