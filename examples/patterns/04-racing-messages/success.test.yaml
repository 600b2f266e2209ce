# The payment wins, and ends the race.
steps:
  - publish: {from: guest, to: bookings, type: Reserve, id: r1}
  - publish: {from: guest, to: bookings, type: Pay, correlation: guest/r1}
  - expect: {to: guest, type: Result, data: {state: booked}}
  - instances: 0
