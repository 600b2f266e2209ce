# A want that misses its group opens the next.
steps:
  - publish: {from: bakery, to: pool, type: Want, data: {product: flour, units: 40}}
  - wait: 48h
  - expect: {to: bakery, type: TooFew}
  - publish: {from: cafe, to: pool, type: Want, data: {product: flour, units: 5}}
  - publish: {from: diner, to: pool, type: Want, data: {product: flour, units: 10}}
  - publish: {from: bakery, to: pool, type: Want, data: {product: flour, units: 20}}
  - expect: {to: wholesaler, type: BulkOrder, data: {units: 35}}
