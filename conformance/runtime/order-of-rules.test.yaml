# Rules get an event oldest first, however often they start afresh, and the ends of phases after them, innermost first.
rules: |
  package demo;
  message Open { }
  message A { }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open, A from Peer; }
  service input rules Hub {
      repeat when (receive Open open) {
          correlate (open) {
              when (true) {
                  repeat when (receive A OR delay(mins(1))) { send new Out(text := "older") to role Peer; }
                  when (delay(days(1))) { } then when (receive A) { send new Out(text := "inner phase") to role Peer; }
                  when (receive A) {
                      send new Out(text := "younger") to role Peer;
                      when (receive A) { send new Out(text := "too young") to role Peer; }
                  }
              } then when (receive A) { send new Out(text := "outer phase") to role Peer; }
          }
      }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - publish: {from: p, to: hub, type: Open, id: a}
  - wait: 1m
  - expect: {to: p, type: Out, data: {text: "older"}}
  - publish: {from: p, to: hub, type: A, correlation: p/a}
  - expect: {to: p, type: Out, data: {text: "older"}}
  - expect: {to: p, type: Out, data: {text: "younger"}}
  - expect: {to: p, type: Out, data: {text: "inner phase"}}
  - expect: {to: p, type: Out, data: {text: "outer phase"}}
  - instances: 0
