# Only the tenant who is named gets the notice.
steps:
  - publish: {from: landlord, to: post, type: Notify, id: n1, data: {tenant: flat2, text: No water on Monday}}
  - expect: {to: flat2, type: Notice, correlation: landlord/n1, data: {text: No water on Monday}}
  - publish: {from: flat2, to: post, type: Receipt, correlation: landlord/n1}
  - expect: {to: landlord, type: Served, data: {tries: 1}}
  - instances: 0
