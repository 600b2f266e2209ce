# The loser of the race bounces.
steps:
  - publish: {from: guest, to: bookings, type: Reserve, id: r1}
  - publish: {from: hotel, to: bookings, type: Withdraw, correlation: guest/r1}
  - expect: {to: guest, type: Result, data: {state: withdrawn}}
  - publish: {from: guest, to: bookings, type: Pay, correlation: guest/r1}
  - expect: {to: guest, type: Bounce, data: {type: Pay}}
