services:
  warehouse: {type: Warehouse} # Baton runs it, because its type has rules.
  shop: {type: Shop}           # A partner: it publishes events and reads its inbox.
users:
  ana: {roles: [Picker]}
