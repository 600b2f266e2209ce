# The quotation finds its request by the number that it quotes, and the only supplier's answer closes the tender.
steps:
  - publish: {from: buyer, to: exchange, raw: request.xml}
  - expect:
      to: supplier
      type: Request
      correlation: RFQ-2030-014
      data:
        issued: "2029-12-31T23:45:00Z"
        buyer: {name: Förde Werft}
        lines: [{item: "Anchor chain, 16 mm", quantity: 110.5, unit: MTR}, {item: Swivel, quantity: 4}]
  - publish: {from: supplier, to: exchange, raw: quotation.xml}
  - expect: {to: buyer, type: Quotation, data: {seller: {name: Chain & Shackle, city: Göteborg}}}
  - expect: {to: buyer, type: Award, correlation: RFQ-2030-014, data: {winner: supplier, quotation: Q-5521, payable: 4630.10}}
  - expect: {to: supplier, type: Award}
