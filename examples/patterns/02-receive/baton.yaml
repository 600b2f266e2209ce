services:
  ledger: {type: Ledger}
  shop: {type: Shop}
  bank: {type: Bank}
