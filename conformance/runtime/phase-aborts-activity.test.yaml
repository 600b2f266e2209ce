# Ending a phase aborts its activities, and a rule outside the phase hears of it.
rules: |
  package demo;
  message Open { }
  message Stop { }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open, Stop from Peer; }
  activity Inspect for Technician { returns { int ways; } }
  service input rules Hub {
      repeat when (receive Open open) {
          correlate (open) {
              Inspect job = null;
              when (true) { job = start Inspect(); } until when (receive Stop) { send new Out(text := "stopped") to role Peer; }
              when (receive Inspect.Aborted from job) {
                  send new Out(text := "aborted") to role Peer;
                  when (receive Inspect.Completed from job) { } else { send new Out(text := "long over") to role Peer; }
              }
          }
      }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
users:
  ana: {roles: [Technician]}
steps:
  - device: {user: ana}
  - publish: {from: p, to: hub, type: Open, id: a}
  - claim: {user: ana, activity: Inspect}
  - publish: {from: p, to: hub, type: Stop, correlation: p/a}
  - expect: {to: p, type: Out, data: {text: "stopped"}}
  - expect: {to: p, type: Out, data: {text: "aborted"}}
  - expect: {to: p, type: Out, data: {text: "long over"}}
  - activity: {name: Inspect, state: ABORTED}
  - instances: 0
