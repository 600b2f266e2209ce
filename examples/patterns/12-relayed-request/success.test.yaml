# The answer comes from the repairer itself, under the client's own ref.
steps:
  - publish: {from: client, to: insurer, type: Claim, id: c1, data: {damage: broken window}}
  - expect: {to: glazier, type: Case, correlation: client/c1, data: {client: client, claim: {damage: broken window}}}
  - publish: {from: glazier, to: client, type: Visit, id: v1, correlation: client/c1, data: {day: 2030-01-04}}
  - expect: {to: client, from: glazier, type: Visit, correlation: client/c1, data: {day: 2030-01-04}}
  - publish: {from: glazier, to: insurer, type: Visit, id: v1, correlation: client/c1, data: {day: 2030-01-04}}
  - instances: 0
