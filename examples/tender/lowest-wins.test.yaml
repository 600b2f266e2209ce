# The lowest quote wins, and of two equal ones the earlier.
steps:
  - publish: {from: shipyard, to: exchange, type: Request, id: r1, data: {item: anchor chain, quantity: 4, closes: "2030-01-03T12:00:00Z"}}
  - expect: {to: anvil, type: Request, correlation: shipyard/r1, data: {item: anchor chain, quantity: 4}}
  - expect: {to: bolt, type: Request}
  - expect: {to: crank, type: Request}
  - publish: {from: anvil, to: exchange, type: Quote, correlation: shipyard/r1, data: {price: 1200.00}}
  - publish: {from: bolt, to: exchange, type: Quote, correlation: shipyard/r1, data: {price: 1149.95}}
  - publish: {from: crank, to: exchange, type: Quote, correlation: shipyard/r1, data: {price: 1149.95}}
  - wait: 60h
  - expect: {to: shipyard, type: Award, correlation: shipyard/r1, data: {winner: bolt, price: 1149.95}}
  - expect: {to: bolt, type: Award, correlation: shipyard/r1}
