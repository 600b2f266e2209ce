# A rule in a plain loop keeps that pass's variables. Collections are copied on assignment, and changed in place.
rules: |
  package demo;
  message Open { }
  message Hit { int n; }
  message Out { string text; }
  service Peer { accepts Out from Hub; }
  service Hub { accepts Open, Hit from Peer; }
  function List<int> grown(List<int> xs) { xs.add(0); return xs; }
  service input rules Hub {
      repeat when (receive Open open) {
          correlate (open) {
              Map<string, List<int>> hits = [];
              hits["all"] = [];
              List<int> before = hits["all"];
              for (int n : [1, 2, 3]) {
                  int twice = 2 * n;
                  when (receive Hit hit where hit.n = n) {
                      hits["all"].add(twice);
                      send new Out(text := twice + ": " + count(hits["all"]) + " " + count(before) + " " + count(grown(hits["all"])) + " " + count(hits["all"])) to role Peer;
                  }
              }
          }
      }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
steps:
  - publish: {from: p, to: hub, type: Open, id: a}
  - publish: {from: p, to: hub, type: Hit, correlation: p/a, data: {n: 3}}
  - expect: {to: p, type: Out, data: {text: "6: 1 0 2 1"}}
  - publish: {from: p, to: hub, type: Hit, correlation: p/a, data: {n: 3}}
  - expect: {to: p, type: Bounce, data: {type: Hit}}
  - publish: {from: p, to: hub, type: Hit, correlation: p/a, data: {n: 1}}
  - expect: {to: p, type: Out, data: {text: "2: 2 0 3 2"}}
  - instances: 1
