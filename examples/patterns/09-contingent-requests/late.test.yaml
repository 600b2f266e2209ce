# The first garage answers after its turn, but before the second, and gets the job.
steps:
  - publish: {from: driver, to: dispatch, type: Breakdown, id: b1, data: {nearest: [north, south]}}
  - expect: {to: north, type: Call}
  - wait: 4m
  - expect: {to: south, type: Call}
  - publish: {from: north, to: dispatch, type: OnMyWay, correlation: driver/b1}
  - expect: {to: driver, type: Coming, data: {garage: north}}
  - publish: {from: south, to: dispatch, type: OnMyWay, correlation: driver/b1}
  - expect: {to: south, type: Bounce}
