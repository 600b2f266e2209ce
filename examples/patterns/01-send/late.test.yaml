# A receipt that misses the first try counts for the second. One more bounces.
steps:
  - publish: {from: landlord, to: post, type: Notify, id: n1, data: {tenant: flat1, text: No water on Monday}}
  - expect: {to: flat1, type: Notice}
  - wait: 25h
  - expect: {to: flat1, type: Notice}
  - publish: {from: flat1, to: post, type: Receipt, correlation: landlord/n1}
  - expect: {to: landlord, type: Served, data: {tries: 2}}
  - publish: {from: flat1, to: post, type: Receipt, correlation: landlord/n1}
  - expect: {to: flat1, type: Bounce, data: {type: Receipt}}
