# A top-level firing that fails holds up its event alone, and is retried on the rules that mend it.
rules: |
  package demo;
  message Split { int ways; }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Split from Peer; }
  service input rules Hub {
      repeat when (receive Split split) { send new Out(text := "each " + 12 / split.ways) to role Peer; }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - publish: {from: p, to: hub, type: Split, data: {ways: 0}}
  - publish: {from: p, to: hub, type: Split, data: {ways: 6}}
  - expect: {to: p, type: Out, data: {text: "each 2"}}
  - incidents: 1
  - instances: 0
  - deploy: |
      package demo;
      message Split { int ways; }
      message Out { string text; }
      service Peer { accepts Out from Hub; }
      service Hub { accepts Split from Peer; }
      service input rules Hub {
          repeat when (receive Split split) { send new Out(text := "each " + 12 / max(split.ways, 1)) to role Peer; }
      }
  - resolve: retry
  - expect: {to: p, type: Out, data: {text: "each 12"}}
  - incidents: 0
