# A quote at the deadline is too late. Thirty days on, the tender is gone and a quote bounces.
steps:
  - publish: {from: shipyard, to: exchange, type: Request, id: r1, data: {item: rivets, closes: "2030-01-01T01:00:00Z"}}
  - expect: {to: anvil, type: Request}
  - expect: {to: bolt, type: Request}
  - expect: {to: crank, type: Request}
  - wait: 1h
  - expect: {to: shipyard, type: NoQuotes, correlation: shipyard/r1}
  - publish: {from: anvil, to: exchange, type: Quote, correlation: shipyard/r1, data: {price: 80}}
  - expect: {to: anvil, type: TooLate, data: {closed: "2030-01-01T01:00:00Z"}}
  - wait: 720h
  - instances: 0
  - publish: {from: bolt, to: exchange, type: Quote, id: q2, correlation: shipyard/r1, data: {price: 75}}
  - expect: {to: bolt, type: Bounce, data: {type: Quote, ref: bolt/q2}}
