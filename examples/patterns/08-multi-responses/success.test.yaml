# Each scan is passed on and starts the wait afresh, until the last.
steps:
  - publish: {from: customer, to: tracker, type: Track, id: t1, data: {parcel: P-9}}
  - expect: {to: carrier, type: Track}
  - wait: 40h
  - publish: {from: carrier, to: tracker, type: Scan, correlation: customer/t1, data: {depot: Leipzig}}
  - expect: {to: customer, type: Scan, data: {depot: Leipzig}}
  - wait: 40h
  - publish: {from: carrier, to: tracker, type: Scan, correlation: customer/t1, data: {depot: Utrecht, last: true}}
  - expect: {to: customer, type: Scan, data: {depot: Utrecht}}
  - instances: 0
