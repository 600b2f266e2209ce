# A receipt after the report bounces.
steps:
  - publish: {from: maker, to: office, type: Recall, id: r1, data: {model: T3, country: BE}}
  - expect: {to: ghent, type: Recall}
  - wait: 9h
  - expect: {to: maker, type: Unreached, data: {dealer: ghent}}
  - publish: {from: ghent, to: office, type: Receipt, correlation: maker/r1}
  - expect: {to: ghent, type: Bounce}
