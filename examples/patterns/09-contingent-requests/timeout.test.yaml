# Each is asked in turn, and none answers.
steps:
  - publish: {from: driver, to: dispatch, type: Breakdown, data: {nearest: [north, south]}}
  - expect: {to: north, type: Call}
  - wait: 3m
  - expect: {to: south, type: Call}
  - wait: 3m
  - expect: {to: driver, type: NobodyFree}
  - instances: 0
