# Each round of a top-level loop is an instance, and a top-level timer starts one each time.
rules: |
  package demo;
  message Next { bool stop = false; }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Next from Peer; }
  service input rules Hub {
      repeat for (string stage : ["one", "two", "three"]) {
          when (receive Next next) {
              send new Out(text := stage) to role Peer;
              if (next.stop) { break; }
          }
      } else { send new Out(text := "ran out") to role Peer; }
      repeat when (delay(days(1))) { send new Out(text := "daily") to role Peer; }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - instances: 1
  - publish: {from: p, to: hub, type: Next}
  - expect: {to: p, type: Out, data: {text: "one"}}
  - publish: {from: p, to: hub, type: Next, data: {stop: true}}
  - expect: {to: p, type: Out, data: {text: "two"}}
  - instances: 0
  - publish: {from: p, to: hub, type: Next}
  - expect: {to: p, type: Bounce, data: {type: Next}}
  - wait: 48h
  - expect: {to: p, type: Out, data: {text: "daily"}}
  - expect: {to: p, type: Out, data: {text: "daily"}}
