# An error that follows from a send to self undoes the whole step, and an endless exchange with self meets the budget.
rules: |
  package demo;
  message Open { }
  message Go { int ways; }
  message Spin { }
  message Inner { int ways; }
  message Again { }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open, Go, Spin from Peer; accepts Inner, Again from self; }
  service input rules Hub {
      repeat when (receive Open open) {
          correlate (open) {
              repeat when (receive Go go) {
                  send new Out(text := "going") to role Peer;
                  send new Inner(ways := go.ways) to self;
              }
              repeat when (receive Inner inner) { send new Out(text := "each " + 12 / inner.ways) to role Peer; }
              repeat when (receive Spin OR receive Again) { send new Again() to self; }
          }
      }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - publish: {from: p, to: hub, type: Open, id: a}
  - publish: {from: p, to: hub, type: Go, correlation: p/a, data: {ways: 0}}
  - incidents: 1
  - resolve: skip
  - publish: {from: p, to: hub, type: Go, correlation: p/a, data: {ways: 3}}
  - expect: {to: p, type: Out, data: {text: "going"}}
  - expect: {to: p, type: Out, data: {text: "each 4"}}
  - publish: {from: p, to: hub, type: Spin, correlation: p/a}
  - incidents: 1
