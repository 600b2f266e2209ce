# A payment settles its invoice, whichever of the two comes first.
steps:
  - publish: {from: shop, to: ledger, type: Invoice, data: {number: A1}}
  - publish: {from: bank, to: ledger, type: Payment, data: {number: A1}}
  - expect: {to: shop, type: Settled, correlation: A1}
  - publish: {from: bank, to: ledger, type: Payment, data: {number: A2}}
  - wait: 59m
  - publish: {from: shop, to: ledger, type: Invoice, data: {number: A2}}
  - expect: {to: shop, type: Settled, correlation: A2}
