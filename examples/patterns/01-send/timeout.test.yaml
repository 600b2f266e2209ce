# Two notices go unanswered.
steps:
  - publish: {from: landlord, to: post, type: Notify, data: {tenant: flat1, text: No water on Monday}}
  - expect: {to: flat1, type: Notice}
  - wait: 24h
  - expect: {to: flat1, type: Notice}
  - wait: 24h
  - expect: {to: landlord, type: Unreachable}
  - instances: 0
