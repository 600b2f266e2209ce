# A signature after the deadline does not move the document on.
steps:
  - publish: {from: builder, to: registry, type: Permit, id: p1, data: {plan: roof terrace, route: [zoning, fire]}}
  - expect: {to: zoning, type: Review}
  - wait: 120h
  - expect: {to: builder, type: Stuck, data: {at: zoning}}
  - publish: {from: zoning, to: registry, type: Signed, correlation: builder/p1}
  - expect: {to: zoning, type: Bounce}
