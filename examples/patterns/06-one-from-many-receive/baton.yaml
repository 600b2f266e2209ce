services:
  pool: {type: Pool}
  wholesaler: {type: Wholesaler}
  bakery: {type: Member}
  cafe: {type: Member}
  diner: {type: Member}
