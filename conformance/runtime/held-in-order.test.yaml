# Held events are offered again oldest first, also when only a variable has changed.
rules: |
  package demo;
  message Open { key string no; }
  message Part { key string no; int n; }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open from Peer; accepts Part from Peer hold hours(1); }
  service input rules Hub {
      repeat when (receive Open open) {
          int next = 1;
          repeat when (receive Part part correlate open.no where part.n = next) {
              next++;
              send new Out(text := "part " + part.n) to role Peer;
          }
      }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - publish: {from: p, to: hub, type: Part, data: {"no": a, n: 3}}
  - publish: {from: p, to: hub, type: Part, data: {"no": a, n: 1}}
  - publish: {from: p, to: hub, type: Part, data: {"no": a, n: 5}}
  - publish: {from: p, to: hub, type: Open, data: {"no": a}}
  - expect: {to: p, type: Out, data: {text: "part 1"}}
  - publish: {from: p, to: hub, type: Part, data: {"no": a, n: 2}}
  - expect: {to: p, type: Out, data: {text: "part 2"}}
  - expect: {to: p, type: Out, data: {text: "part 3"}}
  - wait: 1h
  - expect: {to: p, type: Bounce, data: {type: Part}}
