# Three wants for one product make an order. A want for another has a group of its own.
steps:
  - publish: {from: bakery, to: pool, type: Want, data: {product: flour, units: 40}}
  - publish: {from: cafe, to: pool, type: Want, data: {product: sugar, units: 3}}
  - publish: {from: cafe, to: pool, type: Want, data: {product: flour, units: 5}}
  - publish: {from: diner, to: pool, type: Want, data: {product: flour, units: 10}}
  - expect: {to: wholesaler, type: BulkOrder, data: {product: flour, units: 55}}
  - instances: 1
