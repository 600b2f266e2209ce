# Nobody answers. A supplier cannot send a request, whatever formats it has.
steps:
  - publish: {from: supplier, to: exchange, raw: request.xml, refused: true}
  - publish: {from: buyer, to: exchange, raw: request.xml}
  - expect: {to: supplier, type: Request}
  - wait: 168h
  - expect: {to: buyer, type: NoQuotations, correlation: RFQ-2030-014}
