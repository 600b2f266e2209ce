# A late answer still reaches the client, though the insurer has stopped watching.
steps:
  - publish: {from: client, to: insurer, type: Claim, id: c1, data: {damage: broken window}}
  - expect: {to: glazier, type: Case}
  - wait: 72h
  - expect: {to: client, type: Overdue}
  - publish: {from: glazier, to: client, type: Visit, correlation: client/c1, data: {day: 2030-01-09}}
  - expect: {to: client, from: glazier, type: Visit}
  - publish: {from: glazier, to: insurer, type: Visit, correlation: client/c1, data: {day: 2030-01-09}}
  - expect: {to: glazier, type: Bounce}
