# The scans stop.
steps:
  - publish: {from: customer, to: tracker, type: Track, id: t1, data: {parcel: P-9}}
  - expect: {to: carrier, type: Track}
  - publish: {from: carrier, to: tracker, type: Scan, correlation: customer/t1, data: {depot: Leipzig}}
  - expect: {to: customer, type: Scan}
  - wait: 48h
  - expect: {to: customer, type: Lost}
  - instances: 0
