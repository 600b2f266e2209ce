# The insurer notices that nothing happened.
steps:
  - publish: {from: client, to: insurer, type: Claim, data: {damage: broken window}}
  - expect: {to: glazier, type: Case}
  - wait: 72h
  - expect: {to: client, from: insurer, type: Overdue}
