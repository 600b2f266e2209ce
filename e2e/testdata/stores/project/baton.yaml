services:
  desk: {type: Desk}
  counter: {type: Counter}
  shop: {type: Shop}
  carrier: {type: Carrier}
users:
  ana: {roles: [Packer]}
  ben: {roles: [Driver]}
