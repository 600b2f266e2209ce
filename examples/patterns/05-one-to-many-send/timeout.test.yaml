# Only the dealer who stays silent is reported.
steps:
  - publish: {from: maker, to: office, type: Recall, id: r1, data: {model: T3, country: NL}}
  - expect: {to: delft, type: Recall}
  - expect: {to: gouda, type: Recall}
  - publish: {from: delft, to: office, type: Receipt, correlation: maker/r1}
  - wait: 8h
  - expect: {to: maker, type: Unreached, data: {dealer: gouda}}
