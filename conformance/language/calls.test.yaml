# A call ends with one answer or one bounce, under its correlation or else its ref.
rules: |
  package calls;
  message Ask { string lift; }
  message Contract { string number; }
  message Note {}
  message Told { string what; optional int status; }
  service Shop { accepts Told from Desk; }
  service Erp { accepts Ask, Note from Desk; }
  service Desk { accepts Ask, Note from Shop; accepts Contract from Erp; }
  service input rules Desk {
      repeat when (receive Ask ask from Shop shop) {
          correlate (ask) {
              send ask to role Erp;
              repeat when (receive Bounce bounce) {
                  send new Told(what := bounce.reason, status := bounce.status) to shop;
                  send ask to role Erp;
              } then when (receive Contract contract) {
                  send new Told(what := contract.number) to shop;
              }
          }
      }
      repeat when (receive Note note from Shop shop) {
          send note to role Erp;
          send new Ask(lift := "unawaited") to role Erp;
          when (receive Bounce bounce correlate note) { send new Told(what := bounce.type, status := bounce.status) to shop; }
      }
  }
services:
  desk: {type: Desk}
  shop: {type: Shop}
  erp:
    type: Erp
    calls:
      Ask: {method: GET, url: "https://erp.example/{lift}", answers: {200: Contract}}
steps:
  - publish: {from: shop, to: desk, type: Ask, id: a1, data: {lift: L7}}
  - bounce: {to: erp, status: 503}
  - expect: {to: shop, type: Told, correlation: shop/a1, data: {status: 503}}
  # The same event is forwarded again, and that is another call.
  - expect: {to: erp, type: Ask}
  - bounce: erp
  - expect: {to: shop, type: Told, data: {what: "the call to erp could not be made, or got no response", status: null}}
  - answer: {from: erp, body: {number: SC-1, level: gold}}
  - expect: {to: shop, type: Told, correlation: shop/a1, data: {what: SC-1}}
  - instances: 0

  # Any delivery can be failed. An answer that nothing takes is not bounced.
  - publish: {from: shop, to: desk, type: Note, id: n1}
  - answer: {from: erp, type: Ask, body: {number: SC-2}}
  - bounce: {to: erp, type: Note, status: 410}
  - expect: {to: shop, type: Told, data: {what: Note, status: 410}}

  # A call that no courier ends bounces after a week. Those that ended do not bounce.
  - publish: {from: shop, to: desk, type: Ask, id: a2, data: {lift: L8}}
  - expect: {to: erp, type: Ask}
  - wait: 167h
  - wait: 1h
  - expect: {to: erp, type: Ask}
  - expect: {to: shop, type: Told, correlation: shop/a2, data: {what: "the call to erp could not be made, or got no response"}}

  # So does one whose service is deregistered, at once and only once.
  - deregister: erp
  - expect: {to: shop, type: Told, correlation: shop/a2, data: {what: erp is no longer registered}}
  - wait: 200h
