# What a failed instance wrote to a shared variable is undone before any other instance can have seen it.
rules: |
  package demo;
  message Open { int ways; }
  message Tick { key string clock; }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open, Tick from Peer; }
  service input rules Hub {
      List<string> ticked = [];
      repeat when (receive Open open) {
          when (receive Tick correlate "c") { ticked.add(id(open)); }
          when (receive Tick correlate "c") { send new Out(text := id(open) + " saw " + count(ticked) + ", " + 4 / open.ways) to role Peer; }
      }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - publish: {from: p, to: hub, type: Open, id: a, data: {ways: 1}}
  - publish: {from: p, to: hub, type: Open, id: b, data: {ways: 0}}
  - publish: {from: p, to: hub, type: Open, id: c, data: {ways: 2}}
  - publish: {from: p, to: hub, type: Tick, data: {clock: c}}
  - expect: {to: p, type: Out, data: {text: "a saw 1, 4"}}
  - expect: {to: p, type: Out, data: {text: "c saw 2, 2"}}
  - incidents: 1
  - instances: 1
