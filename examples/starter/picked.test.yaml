# An order is offered to a picker, and her result reaches the shop.
steps:
  - device: {user: ana}
  - publish: {from: shop, to: warehouse, type: Order, id: o1, data: {item: kettle}}
  - lists: {user: ana, atHand: [Pick]}
  - claim: {user: ana, activity: Pick}
  - start: {user: ana, activity: Pick}
  - complete: {user: ana, activity: Pick, data: {shelf: B7}}
  - expect: {to: shop, type: Ready, correlation: shop/o1, data: {shelf: B7}}
