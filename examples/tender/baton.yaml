services:
  exchange: {type: Exchange}
  shipyard: {type: Buyer}
  anvil: {type: Supplier}
  bolt: {type: Supplier}
  crank: {type: Supplier}
