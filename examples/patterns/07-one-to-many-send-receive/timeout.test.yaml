# At the deadline the traveller gets what there is.
steps:
  - publish: {from: traveller, to: agent, type: Search, id: s1, data: {route: AMS-LIS}}
  - expect: {to: heron, type: Search}
  - expect: {to: swift, type: Search}
  - publish: {from: swift, to: agent, type: Fare, correlation: traveller/s1, data: {price: 129}}
  - wait: 10s
  - expect: {to: traveller, type: Fares, data: {complete: false, found: [{price: 129}]}}
