# An activity's events queue behind an incident. Skipping its last event still ends it.
rules: |
  package demo;
  message Open { }
  message Split { int ways; }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open, Split from Peer; }
  activity Inspect for Technician { returns { int ways; } }
  service input rules Hub {
      repeat when (receive Open open) {
          Inspect job = start Inspect();
          when (receive Split split correlate open) { send new Out(text := "each " + 12 / split.ways) to role Peer; }
          until when (receive Inspect.Started from job) {
              when (receive Inspect.Completed done from job) { send new Out(text := "each " + 12 / done.ways) to role Peer; } else { send new Out(text := "no result") to role Peer; }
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
  - publish: {from: p, to: hub, type: Split, correlation: p/a, data: {ways: 0}}
  - claim: {user: ana, activity: Inspect}
  - start: {user: ana, activity: Inspect}
  - complete: {user: ana, activity: Inspect, data: {ways: 0}}
  - resolve: skip
  - incidents: 1
  - resolve: skip
  - expect: {to: p, type: Out, data: {text: "no result"}}
  - instances: 0
  - activity: {name: Inspect, state: COMMITTED}
