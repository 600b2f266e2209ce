# The bounce tells the carrier that no more scans are wanted.
steps:
  - publish: {from: customer, to: tracker, type: Track, id: t1, data: {parcel: P-9}}
  - expect: {to: carrier, type: Track}
  - wait: 48h
  - expect: {to: customer, type: Lost}
  - publish: {from: carrier, to: tracker, type: Scan, correlation: customer/t1, data: {depot: Leipzig}}
  - expect: {to: carrier, type: Bounce, data: {type: Scan}}
