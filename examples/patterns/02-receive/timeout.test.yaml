# No payment in fourteen days.
steps:
  - publish: {from: shop, to: ledger, type: Invoice, data: {number: A1}}
  - wait: 336h
  - expect: {to: shop, type: Overdue, data: {number: A1}}
  - instances: 0
