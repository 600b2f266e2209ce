# No contractor answers in time, and an offer after that bounces.
steps:
  - device: {user: ana}
  - publish: {from: mill, to: desk, type: Fault, id: f1, data: {asset: pump 4, symptom: loud rattle, location: {lat: 52.09, lon: 5.12}}}
  - claim: {user: ana, activity: Inspect}
  - start: {user: ana, activity: Inspect}
  - complete: {user: ana, activity: Inspect, data: {vibration: 14, findings: cracked shaft, needsRepair: true}}
  - expect: {to: anvil, type: RepairWanted, data: {closes: "2030-01-01T04:00:00Z"}}
  - expect: {to: bolt, type: RepairWanted}
  - wait: 4h
  - expect: {to: mill, type: Closed, data: {outcome: NO_OFFERS}}
  - publish: {from: bolt, to: desk, type: Offer, correlation: mill/f1, data: {price: 2000}}
  - expect: {to: bolt, type: Bounce}
