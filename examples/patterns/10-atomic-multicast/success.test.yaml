# Two of three are enough, and one who accepts twice counts once.
steps:
  - publish: {from: chair, to: secretary, type: Propose, id: m1, data: {board: [finance, legal, sales], quorum: 2}}
  - expect: {to: finance, type: Invitation}
  - expect: {to: legal, type: Invitation}
  - expect: {to: sales, type: Invitation}
  - publish: {from: legal, to: secretary, type: Accept, correlation: chair/m1}
  - publish: {from: legal, to: secretary, type: Accept, correlation: chair/m1}
  - expect: {to: legal, type: Bounce}
  - publish: {from: sales, to: secretary, type: Accept, correlation: chair/m1}
  - expect: {to: chair, type: Confirmed}
  - expect: {to: finance, type: Confirmed}
  - expect: {to: legal, type: Confirmed}
  - expect: {to: sales, type: Confirmed}
