# A phase at the top level ends every instance under it, even one that waits for an operator.
rules: |
  package demo;
  message Open { }
  message Split { int ways; }
  message Close { }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open, Split, Close from Peer; }
  service input rules Hub {
      correlate ("shop") {
          int opened = 0;
          repeat when (receive Open open) {
              opened++;
              when (receive Split split correlate open) { send new Out(text := "each " + 12 / split.ways) to role Peer; }
          } then when (receive Close) { send new Out(text := "closed after " + opened) to role Peer; }
      }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - publish: {from: p, to: hub, type: Open, id: a, correlation: shop}
  - publish: {from: p, to: hub, type: Open, id: b, correlation: shop}
  - publish: {from: p, to: hub, type: Open, id: c, correlation: shop}
  - publish: {from: p, to: hub, type: Split, correlation: p/a, data: {ways: 6}}
  - expect: {to: p, type: Out, data: {text: "each 2"}}
  - publish: {from: p, to: hub, type: Split, correlation: p/b, data: {ways: 0}}
  - instances: 2
  - publish: {from: p, to: hub, type: Close, correlation: shop}
  - expect: {to: p, type: Bounce, data: {type: Split}}
  - expect: {to: p, type: Out, data: {text: "closed after 3"}}
  - instances: 0
  - incidents: 0
  - publish: {from: p, to: hub, type: Open, correlation: shop}
  - expect: {to: p, type: Bounce, data: {type: Open}}
