# The first stop adds one that the applicant had not thought of.
steps:
  - publish: {from: builder, to: registry, type: Permit, id: p1, data: {plan: roof terrace, route: [zoning, fire]}}
  - expect: {to: zoning, type: Review, data: {plan: roof terrace}}
  - publish: {from: zoning, to: registry, type: Signed, correlation: builder/p1, data: {alsoAsk: [heritage, fire]}}
  - expect: {to: fire, type: Review}
  - publish: {from: fire, to: registry, type: Signed, correlation: builder/p1}
  - expect: {to: heritage, type: Review}
  - publish: {from: heritage, to: registry, type: Signed, correlation: builder/p1}
  - expect: {to: builder, type: Granted, data: {signedBy: [zoning, fire, heritage]}}
