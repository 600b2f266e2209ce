# The answer goes out as soon as the last fare is in.
steps:
  - publish: {from: traveller, to: agent, type: Search, id: s1, data: {route: AMS-LIS}}
  - expect: {to: heron, type: Search, data: {route: AMS-LIS}}
  - expect: {to: swift, type: Search}
  - publish: {from: swift, to: agent, type: Fare, correlation: traveller/s1, data: {price: 129}}
  - publish: {from: heron, to: agent, type: Fare, correlation: traveller/s1, data: {price: 98.50}}
  - expect: {to: traveller, type: Fares, data: {complete: true, found: [{price: 129}, {price: 98.50}]}}
