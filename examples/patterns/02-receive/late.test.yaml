# A payment after the deadline is held for an hour, like any stray one, and then goes back.
steps:
  - publish: {from: shop, to: ledger, type: Invoice, data: {number: A1}}
  - wait: 336h
  - expect: {to: shop, type: Overdue}
  - publish: {from: bank, to: ledger, type: Payment, data: {number: A1}}
  - wait: 1h
  - expect: {to: bank, type: Bounce, correlation: A1, data: {type: Payment}}
