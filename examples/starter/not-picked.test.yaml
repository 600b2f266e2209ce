# Nobody picks the order within eight hours.
steps:
  - publish: {from: shop, to: warehouse, type: Order, data: {item: kettle}}
  - wait: 8h
  - expect: {to: shop, type: NotPicked}
  - activity: {name: Pick, state: ABORTED}
