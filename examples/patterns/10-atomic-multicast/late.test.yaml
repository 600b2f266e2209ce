# An acceptance cannot revive what was called off.
steps:
  - publish: {from: chair, to: secretary, type: Propose, id: m1, data: {board: [finance], quorum: 1}}
  - expect: {to: finance, type: Invitation}
  - wait: 24h
  - expect: {to: chair, type: CalledOff}
  - expect: {to: finance, type: CalledOff}
  - publish: {from: finance, to: secretary, type: Accept, correlation: chair/m1}
  - expect: {to: finance, type: Bounce}
