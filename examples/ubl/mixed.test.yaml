# Suppliers with no formats take part in the same tender. One never answers, and one quotes in another currency.
services:
  abroad: {type: Supplier}
  silent: {type: Supplier}
steps:
  - publish: {from: buyer, to: exchange, raw: request.xml}
  - expect: {to: abroad, type: Request}
  - expect: {to: silent, type: Request}
  - expect: {to: supplier, type: Request}
  - publish:
      from: abroad
      to: exchange
      type: Quotation
      data: {request: RFQ-2030-014, number: "88", issued: 2030-01-01, seller: {name: Forge}, payable: 4100, currency: GBP}
  - publish: {from: supplier, to: exchange, raw: quotation.xml}
  - wait: 168h
  - expect: {to: buyer, type: Quotation, data: {number: Q-5521}}
  - expect: {to: buyer, type: Award, data: {winner: supplier}}
  - expect: {to: supplier, type: Award}
