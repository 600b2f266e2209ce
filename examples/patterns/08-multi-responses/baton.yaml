services:
  tracker: {type: Tracker}
  customer: {type: Customer}
  carrier: {type: Carrier}
