# A fare after the deadline bounces.
steps:
  - publish: {from: traveller, to: agent, type: Search, id: s1, data: {route: AMS-LIS}}
  - expect: {to: heron, type: Search}
  - expect: {to: swift, type: Search}
  - wait: 10s
  - expect: {to: traveller, type: Fares, data: {complete: false, found: []}}
  - publish: {from: heron, to: agent, type: Fare, correlation: traveller/s1, data: {price: 98.50}}
  - expect: {to: heron, type: Bounce}
