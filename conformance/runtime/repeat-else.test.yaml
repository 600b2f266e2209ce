# A repeating rule starts afresh after its else too. One that is true as soon as it is armed is an error.
rules: |
  package demo;
  message Open { }
  message Beat { }
  message Stop { }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open, Beat, Stop from Peer; }
  service input rules Hub {
      repeat when (receive Open open) {
          correlate (open) {
              bool on = true;
              repeat when (on AND receive Beat AND NOT delay(mins(1))) { send new Out(text := "beat") to role Peer; } else { send new Out(text := "missed") to role Peer; }
              when (receive Stop) {
                  on = false;
                  time once = +mins(5);
                  repeat when (delay(once)) { send new Out(text := "once") to role Peer; }
              }
          }
      }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - publish: {from: p, to: hub, type: Open, id: a}
  - wait: 59s
  - publish: {from: p, to: hub, type: Beat, correlation: p/a}
  - expect: {to: p, type: Out, data: {text: "beat"}}
  - wait: 2m
  - expect: {to: p, type: Out, data: {text: "missed"}}
  - expect: {to: p, type: Out, data: {text: "missed"}}
  - publish: {from: p, to: hub, type: Stop, correlation: p/a}
  - wait: 4m
  - expect: {to: p, type: Out, data: {text: "missed"}}
  - wait: 1m
  - incidents: 1
