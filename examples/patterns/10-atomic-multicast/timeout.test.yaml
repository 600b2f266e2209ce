# Without a quorum it is off for everyone, also for the one who accepted.
steps:
  - publish: {from: chair, to: secretary, type: Propose, id: m1, data: {board: [finance, legal], quorum: 2}}
  - expect: {to: finance, type: Invitation}
  - expect: {to: legal, type: Invitation}
  - publish: {from: legal, to: secretary, type: Accept, correlation: chair/m1}
  - wait: 24h
  - expect: {to: chair, type: CalledOff}
  - expect: {to: finance, type: CalledOff}
  - expect: {to: legal, type: CalledOff}
