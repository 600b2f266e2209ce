# Two are not enough.
steps:
  - publish: {from: bakery, to: pool, type: Want, data: {product: flour, units: 40}}
  - publish: {from: cafe, to: pool, type: Want, data: {product: flour, units: 5}}
  - wait: 48h
  - expect: {to: bakery, type: TooFew}
  - expect: {to: cafe, type: TooFew}
  - instances: 0
