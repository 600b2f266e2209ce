# Tenders that overlap keep their quotes apart, and close in the order of their deadlines.
steps:
  - deregister: crank
  - publish: {from: shipyard, to: exchange, type: Request, id: slow, data: {item: rope, closes: "2030-01-01T02:00:00Z"}}
  - expect: {to: anvil, type: Request, correlation: shipyard/slow}
  - expect: {to: bolt, type: Request, correlation: shipyard/slow}
  - publish: {from: shipyard, to: exchange, type: Request, id: quick, data: {item: paint, closes: "2030-01-01T01:00:00Z"}}
  - expect: {to: anvil, type: Request, correlation: shipyard/quick}
  - expect: {to: bolt, type: Request, correlation: shipyard/quick}
  - publish: {from: anvil, to: exchange, type: Quote, correlation: shipyard/slow, data: {price: 10}}
  - publish: {from: bolt, to: exchange, type: Quote, correlation: shipyard/quick, data: {price: 500}}
  - publish: {from: shipyard, to: exchange, type: Quote, correlation: shipyard/quick, data: {price: 1}, refused: true}
  - wait: 2h
  - expect: {to: shipyard, type: Award, correlation: shipyard/quick, data: {winner: bolt, price: 500}}
  - expect: {to: shipyard, type: Award, correlation: shipyard/slow, data: {winner: anvil, price: 10}}
  - expect: {to: anvil, type: Award, correlation: shipyard/slow}
  - expect: {to: bolt, type: Award, correlation: shipyard/quick}
