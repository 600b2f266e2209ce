# Events and timers queue behind an incident, and a retry works through them in order.
rules: |
  package demo;
  message Open { }
  message Split { }
  message Note { }
  message Ways { int n; }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open, Split, Note, Ways from Peer; }
  service input rules Hub {
      int ways = 0;
      repeat when (receive Ways w) { ways = w.n; }
      repeat when (receive Open open) {
          correlate (open) {
              when (receive Split) {
                  send new Out(text := "each " + 12 / ways) to role Peer;
                  when (receive Note) { send new Out(text := "noted") to role Peer; }
              }
              when (delay(mins(1))) { send new Out(text := "minute") to role Peer; }
          }
      }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - publish: {from: p, to: hub, type: Open, id: a}
  - publish: {from: p, to: hub, type: Split, correlation: p/a}
  - publish: {from: p, to: hub, type: Note, correlation: p/a}
  - wait: 2m
  - publish: {from: p, to: hub, type: Note, correlation: p/a}
  - incidents: 1
  - resolve: retry
  - incidents: 1
  - publish: {from: p, to: hub, type: Ways, data: {n: 4}}
  - resolve: retry
  - expect: {to: p, type: Out, data: {text: "each 3"}}
  - expect: {to: p, type: Out, data: {text: "noted"}}
  - expect: {to: p, type: Out, data: {text: "minute"}}
  - expect: {to: p, type: Bounce, data: {type: Note}}
  - incidents: 0
  - instances: 0
