# The first garage answers, so the second is never asked, and has no say.
steps:
  - publish: {from: driver, to: dispatch, type: Breakdown, id: b1, data: {nearest: [north, south]}}
  - expect: {to: north, type: Call}
  - publish: {from: south, to: dispatch, type: OnMyWay, correlation: driver/b1}
  - expect: {to: south, type: Bounce}
  - publish: {from: north, to: dispatch, type: OnMyWay, correlation: driver/b1}
  - expect: {to: driver, type: Coming, data: {garage: north}}
  - instances: 0
