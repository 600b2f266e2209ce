# Skip drops the failed event, or the failed timer's block. Cancel ends the instance, and bounces what waited.
rules: |
  package demo;
  message Open { }
  message Split { int ways; }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open, Split from Peer; }
  service input rules Hub {
      repeat when (receive Open open) {
          correlate (open) {
              int left = 1;
              repeat when (receive Split split) {
                  left = split.ways - 1;
                  send new Out(text := "each " + 12 / split.ways) to role Peer;
              }
              repeat when (delay(hours(1))) { send new Out(text := "hour " + 6 / left) to role Peer; }
          }
      }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - publish: {from: p, to: hub, type: Open, id: a}
  - publish: {from: p, to: hub, type: Split, correlation: p/a, data: {ways: 0}}
  - publish: {from: p, to: hub, type: Split, correlation: p/a, data: {ways: 1}}
  - resolve: skip
  - expect: {to: p, type: Out, data: {text: "each 12"}}
  - wait: 1h
  - incidents: 1
  - publish: {from: p, to: hub, type: Split, correlation: p/a, data: {ways: 3}}
  - resolve: skip
  - expect: {to: p, type: Out, data: {text: "each 4"}}
  - wait: 1h
  - expect: {to: p, type: Out, data: {text: "hour 3"}}
  - publish: {from: p, to: hub, type: Split, correlation: p/a, data: {ways: 0}}
  - publish: {from: p, to: hub, type: Split, correlation: p/a, data: {ways: 2}}
  - resolve: cancel
  - expect: {to: p, type: Bounce, data: {type: Split}}
  - expect: {to: p, type: Bounce, data: {type: Split}}
  - instances: 0
  - incidents: 0
  - wait: 2h
