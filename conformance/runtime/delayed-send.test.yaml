# A delayed send is fixed when it runs, and outlives its instance.
rules: |
  package demo;
  message Open { }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open from Peer; }
  service input rules Hub {
      repeat when (receive Open open from Peer peer) {
          string text = "then";
          send new Out(text := text) to peer, peer delay hours(1) correlate open;
          text = "now";
          send new Out(text := text) to peer delay secs(0);
      }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - publish: {from: p, to: hub, type: Open, id: a}
  - expect: {to: p, type: Out, data: {text: "now"}}
  - instances: 0
  - wait: 1h
  - expect: {to: p, type: Out, correlation: p/a, data: {text: then}}
