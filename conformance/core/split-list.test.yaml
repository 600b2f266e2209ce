# A list that the partner would split into other items is not delivered. Its sender is told why.
rules: |
  package demo;
  message Tagged { List<string> tags; }
  message Refused { string reason; }
  service Shop { accepts Tagged from Hub; }
  service Peer { accepts Refused from Hub; }
  service Hub { accepts Tagged from Peer; }
  service input rules Hub {
      repeat when (receive Tagged t) { send t to role Shop; }
      repeat when (receive Bounce b) { send new Refused(reason := b.reason) to role Peer; }
  }
services:
  hub: {type: Hub}
  p: {type: Peer}
  shop:
    type: Shop
    formats:
      Tagged: {encoding: json, fields: {tags: {at: /tags, split: ","}}}
steps:
  - publish: {from: p, to: hub, type: Tagged, data: {tags: [new, "nuts, bolts"]}}
  - expect: {to: p, type: Refused, data: {reason: 'it does not fit the format of shop: tags[1] would be cut apart, because the list is split at ","'}}
  - publish: {from: p, to: hub, type: Tagged, data: {tags: [nuts, bolts]}}
  - expect: {to: shop, type: Tagged, data: {tags: [nuts, bolts]}}
