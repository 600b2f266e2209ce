# Within a condition an event goes to a NOT, else the leftmost plain receive, else the leftmost that collects.
rules: |
  package demo;
  message Open { }
  message A { int x; }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open, A from Peer; }
  service input rules Hub {
      repeat when (receive Open open) {
          correlate (open) {
              when (receive A into List<A> rest AND receive A first where first.x > 5 AND receive A second where second.x > 5 AND NOT receive A bad where bad.x = 9) {
                  send new Out(text := first.x + " " + second.x + " " + count(rest)) to role Peer;
              } else { send new Out(text := "stopped at " + bad.x + " with " + count(rest) + ", " + (second == null)) to role Peer; }
          }
      }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - publish: {from: p, to: hub, type: Open, id: a}
  - publish: {from: p, to: hub, type: A, correlation: p/a, data: {x: 7}}
  - publish: {from: p, to: hub, type: A, correlation: p/a, data: {x: 1}}
  - publish: {from: p, to: hub, type: A, correlation: p/a, data: {x: 6}}
  - expect: {to: p, type: Out, data: {text: "7 6 1"}}
  - publish: {from: p, to: hub, type: Open, id: b}
  - publish: {from: p, to: hub, type: A, correlation: p/b, data: {x: 1}}
  - publish: {from: p, to: hub, type: A, correlation: p/b, data: {x: 7}}
  - publish: {from: p, to: hub, type: A, correlation: p/b, data: {x: 9}}
  - expect: {to: p, type: Out, data: {text: "stopped at 9 with 1, true"}}
  - instances: 0
