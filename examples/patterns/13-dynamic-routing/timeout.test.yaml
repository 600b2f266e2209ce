# The applicant learns where it stopped.
steps:
  - publish: {from: builder, to: registry, type: Permit, id: p1, data: {plan: roof terrace, route: [zoning, fire]}}
  - expect: {to: zoning, type: Review}
  - publish: {from: zoning, to: registry, type: Signed, correlation: builder/p1}
  - expect: {to: fire, type: Review}
  - wait: 120h
  - expect: {to: builder, type: Stuck, data: {at: fire}}
  - instances: 0
